#!/usr/bin/env bats

load common

@test "gauss: the known numbers of seed 1234" {
    qcd-gauss --seed 1234 --lattice 1x1x1x1 >out
    echo 0.289071229340578 -0.380163961274674 1.209751065095752 1.030278312067285 \
        0.786413345596372 -0.076923350760570 | field-kit scidac 1x1x1x1 3 1 >known
    same_fields out known 1e-15
}

@test "gauss: every number follows the stated formula, with each instruction set" {
    for set in $(instruction_sets); do QCD_SIMD=$set check-noise stated-formula; done
}
@test "gauss: moments and tails" { check-noise moments-and-tails; }
@test "gauss: no correlation between components, sites, seeds or fields" { check-noise correlations; }
@test "gauss: Z2, Z4 and U(1) noise" { check-noise discrete-noise; }
@test "gauss: momenta" { check-noise momenta; }
@test "gauss: links are uniform on the group" { check-noise haar-measure; }
@test "gauss: links of a small width" { check-noise links-near-one; }

@test "gauss: width 0 is the unit field" {
    for colors in 2 3; do
        gauge 3x2x2x2 --width 0 --colors $colors >unit
        [[ $(fact plaquette unit) == 1 && $(fact 'link trace' unit) == 1 && $(fact 'group distance' unit) == 0 ]]
    done
}

@test "gauss: numbers depend on neither threads, nor the count, nor the lattice's shape" {
    qcd-gauss --seed 9 --lattice 12x10x9x8 --count 3 --threads 1 >three
    qcd-gauss --seed 9 --lattice 12x10x9x8 --count 3 --threads 5 | cmp - three
    qcd-slice --index 2 three >third
    qcd-gauss --seed 9 --lattice 8x9x10x12 --first 2 >alone
    same_fields third alone 0
}

@test "gauss: single precision is the rounded double" {
    qcd-gauss --seed 9 --lattice 5x4x3x2 --field wilson --to single >direct
    qcd-gauss --seed 9 --lattice 5x4x3x2 --field wilson | qcd-convert-prec --to single >rounded
    same_fields direct rounded 0
}

@test "gauss: --parity zeroes the other sites" {
    qcd-gauss --seed 4 --lattice 3x2x1x2 --colors 1 --noise z2 --parity odd | field-kit dump >values
    [[ $(awk 'NR % 2 { printf "%d", $1 * $1 }' values) == 010101101010 ]]
}

@test "gauss: the kinds of field" {
    for kind in staggered wilson gorkov momentum gauge; do qcd-gauss --seed 1 --lattice 2x2x2x2 --field $kind; done |
        qcd-info --json | jq -r '"\(.kind),\(.colors),\(.spins)"' | paste -s -d ';' >kinds
    [[ $(<kinds) == 'colour vector,3,1;Dirac fermion,3,4;8-spin fermion,2,8;4 x 3x3 matrix,3,null;su3 gauge,3,null' ]]
    qcd-gauss --seed 1 --lattice 2x2x2x2 | grep -a '<datatype>USQCD_D3_ColorVector</datatype>' >/dev/null
}

@test "gauss: a random seed is recorded, and the history repeats the field" {
    qcd-gauss --seed random --lattice 2x3x2x2 --spins 2 --noise u1 >first
    qcd-gauss --seed random --lattice 2x3x2x2 --spins 2 --noise u1 >second
    run -1 cmp -s first second
    read -r tool _ words < <(fact history first)
    # shellcheck disable=SC2086  # they are separate words
    "$tool" $words | cmp - first
}

@test "gauss: --like takes the lattice from a file or a pipe, and fails with that pipe" {
    gauge 8x9x8x10 | qcd-gauss --seed 1 --like - >out
    [[ $(fact lattice out) == 8x9x8x10 ]]
    qcd-gauss --seed 1 --like out | cmp - out
    refused 1 'cut short' qcd-gauss --seed 1 --like - < <(head -c 9000 out)
}

@test "gauss: wrong usage" {
    refused 2 'give --seed' qcd-gauss --lattice 2x2x2x2
    refused 2 '--seed takes' qcd-gauss --seed -1 --lattice 2x2x2x2
    refused 2 '--seed takes' qcd-gauss --seed 18446744073709551616 --lattice 2x2x2x2
    refused 2 'four extents' qcd-gauss --seed 1 --lattice 2x2x2
    refused 2 'extent in t is 0' qcd-gauss --seed 1 --lattice 2x2x2x0
    refused 2 '1, 2, 4 or 8' qcd-gauss --seed 1 --lattice 2x2x2x2 --spins 3
    refused 2 '2 to 6 colours' qcd-gauss --seed 1 --lattice 2x2x2x2 --field gauge --colors 7
}
