#!/usr/bin/env bats
# What every tool does with its inputs, outputs and metadata.

load common
load files

copy() {
    qcd-convert-prec --to double "$@"
}

@test "every tool has --help with an example, --version, and status 2 for wrong usage" {
    for tool in "$BUILD"/bin/qcd-*; do
        [[ $("$tool" --help) == *Example:* && $("$tool" --version) == *LIME:* ]]
        refused 2 'unknown' "$tool" --no-such-option
    done
}

@test "named files, - and joined files are one stream" {
    gauge 2x2x2x2 -o a
    gauge 2x2x2x4 -o b
    copy a - a <b >named
    cat a b a | copy | cmp - named
    [[ $(json '.lattice[3]' named | xargs) == '2 4 2' ]]
    refused 1 'missing: cannot open' copy missing
    refused 1 'Is a directory' copy .
}

@test "a field is not written to a terminal" {
    need_program script
    run -2 script -qec 'qcd-gauss --seed 1 --lattice 1x1x1x1' /dev/null
    [[ $output == *'use -o'* ]]
}

@test "long work shows a bar on a terminal, and only there" {
    need_program script
    gauge 8x8x8x8 -o links
    local slow='{ head -c 600000 links; sleep 1.2; tail -c +600001 links; } | qcd-info --threads 1 >/dev/null'
    [[ $(script -qec "$slow" /dev/null) == *'[#'*%* ]]
    [[ -z $(sh -c "$slow" 2>&1) ]]
}

@test "-o may name the input, keeps its permissions, and follows a link" {
    gauge 2x2x2x2 -o file
    chmod 640 file
    ln -s file link
    qcd-convert-prec --to single link -o link
    [[ -L link && $(stat -c %a file) == 640 && $(fact precision file) == single ]]
}

@test "-o writes into a FIFO" {
    mkfifo fifo
    gauge 2x2x2x2 | convert nersc -o fifo &
    [[ $(fact checksum fifo) == good ]]
    wait $!
    [[ -p fifo ]]
}

@test "--out-dir goes past failures and lists them all at the end" {
    gauge 2x2x2x2 -o good
    touch "a-long-name-for-an-empty-file-"{100..199}
    run -1 convert nersc --out-dir out a-long* good
    [[ $(ls -A out) == good && $(fact format out/good) == NERSC ]]
    [[ $(sed -n '/100 of 101 inputs failed/,$p' <<<"$output" | grep -o 'file-1..' | wc -l) == 100 ]]
}

@test "--out-dir refuses one base name twice, and to replace an input" {
    mkdir a b
    gauge 2x2x2x2 | tee a/x >b/x
    refused 2 'same base name' copy --out-dir out a/x b/x
    refused 2 'replace the input' copy --out-dir a a/x
}

@test "a table does not replace a field of any format" {
    gauge 2x2x2x2 --to single -o links
    for format in ildg nersc milc openqcd; do
        convert "$format" links | tee file >kept
        refused 1 'not replaced' qcd-wflow --time 0 --table file links
        cmp file kept
    done
}

@test "a closed pipe ends a tool quietly" {
    gauge 8x8x8x8 -o links
    for format in ildg nersc; do
        [[ $( (convert "$format" links 2>errors || true) | head -c 10 | wc -c) == 10 && ! -s errors ]]
    done
}

@test "failure reaches the end of a pipe, within a field and between two" {
    gauge 2x2x2x2 --to single | tee good >bad
    flip_bit bad $(($(payload_offset bad) + 3))
    set +o pipefail
    for format in ildg nersc milc openqcd; do
        for second in bad missing; do
            refused 1 'cut short' qcd-info <(convert "$format" good "$second" 2>/dev/null | copy 2>/dev/null)
        done
    done
    run -1 sh -c 'qcd-convert-prec --to double bad | qcd-wflow --time 0 --table -'
    [[ $output == *'wrong checksum'* && ! $output =~ $'\n'[0-9] ]]
}

@test "unknown records pass unchanged, and what has become false does not" {
    gauge 2x2x2x2 --lfn lfn://source -o links
    head -c 1001 /dev/urandom >noise
    {
        record grid-format '<plaquette>0.5</plaquette>' && record xlf-info $'plaquette = 0.5\n trajectory nr = 7'
        field-kit record before <noise && cat links && field-kit record after <noise && record empty ''
    } >file
    qcd-wflow --time 0.01 file -o flowed
    for type in before after; do field-kit extract "$type" <flowed | cmp - noise; done
    run -1 grep -aE 'plaquette|lfn://source' flowed
    [[ $(json '.cfg, (.lfn | length > 0), .records[-1]' flowed | xargs) == '7 true empty' ]]
    [[ $(copy file | fact lfn) == lfn://source && $(copy --lfn new file | fact lfn) == new ]]
}

@test "our records are in QIO's order, with the right message flags" {
    gauge 2x2x2x2 | field-kit list | cut -d ' ' -f 1,2 | xargs >found
    echo 10 scidac-private-file-xml 01 scidac-file-xml 10 scidac-private-record-xml 00 scidac-record-xml \
        00 qcd-tools-history 00 ildg-format 00 ildg-data-lfn 00 ildg-binary-data 01 scidac-checksum | cmp - found
}

@test "the bytes do not depend on the number of threads" {
    gauge 12x6x8x10 | convert openqcd >links
    for command in 'qcd-convert-prec --to half' qcd-reunit 'qcd-info --json'; do
        cmp <($command --threads 1 links) <($command --threads 5 links)
    done
}

@test "the history records a change of precision, and where momenta came from" {
    gauge 2x2x2x2 --colors 2 -o links
    qcd-gauss --seed 99 --like links --field momentum | qcd-update --momentum - --step 0.1 --to single links >out
    [[ $(qcd-info --json out | jq -r '.history[-1]') == *'--seed 99 '*'--to single' ]]
}
