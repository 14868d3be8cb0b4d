#!/usr/bin/env bats

load common

noise() {
    qcd-gauss --seed 1 --lattice 3x2x2x3 "$@"
}

@test "slice: --index picks fields across files, and keeps their bits" {
    noise --count 3 >a
    noise --first 3 --count 3 >b
    qcd-slice --index 1,3-4 a b >picked
    for i in 1 3 4; do noise --first $i; done >expected
    same_fields picked expected 0
    [[ $(cat a b | qcd-slice --index 2- | qcd-info --brief | wc -l) == 4 ]]
    qcd-slice --index 1 --out-dir second a b
    same_fields second/b <(noise --first 4) 0
}

@test "slice: any SciDAC payload can be picked" {
    need_data
    qcd-slice --index 1 "$DATA/qio.three-records.lime" >out
    [[ $(fact kind out) == 'global 3 x real' && $(fact norm2 out) == 5 ]]
}

@test "slice: --spins takes either half of a Gor'kov spinor" {
    noise --field gorkov >phi
    qcd-slice --spins 0-3 phi >upper
    [[ $(fact spins upper) == 4 && $(fact colors upper) == 2 ]]
    cmp <(field-kit dump <upper) <(field-kit dump <phi | awk '(NR - 1) % 32 < 16')
    cmp <(qcd-slice --spins 1,6 phi | field-kit dump) <(field-kit dump <phi | awk 'int((NR - 1) % 32 / 4) % 5 == 1')
}

@test "slice: --parity zeroes the other sites" {
    for parity in even odd; do
        noise --field wilson | qcd-slice --parity $parity >sliced
        same_fields sliced <(noise --field wilson --parity $parity) 0
    done
}

@test "slice: refusals" {
    noise --count 2 >in
    gauge 2x2x2x2 >links
    refused 1 'fields 0 to 1' qcd-slice --index 0,2 in -o out
    refused 1 'spins 0 to 0' qcd-slice --spins 0-3 in -o out
    refused 1 'leaves 3 spins' qcd-slice --spins 0-2 -o out < <(noise --field wilson)
    refused 1 'needs a fermion field' qcd-slice --spins 0 links -o out
    refused 1 'does not apply' qcd-slice --parity even links -o out
    refused 2 'rising' qcd-slice --index 1,0 in
    refused 2 'give --index' qcd-slice in
    [[ ! -e out ]]
}

@test "slice: the fields that it leaves out are verified too" {
    noise --count 2 >in
    flip_bit in "$(payload_offset in)"
    refused 1 'wrong checksum' qcd-slice --index 1 in -o out
    [[ ! -e out ]]
}
