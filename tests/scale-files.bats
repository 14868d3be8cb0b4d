#!/usr/bin/env bats
# The files that qcd-scale reads: tables as people save them, and openQCD's .ms.dat.

load common
load scale

@test "a table is refused wherever it is cut, also before another" {
    made_up count=2 step=2 >table.tsv
    made_up count=2 step=2 first=3 >next.tsv
    for ((bytes = 0; bytes < $(wc -c <table.tsv) - 1; bytes += 37)); do
        head -c "$bytes" table.tsv >cut.tsv
        refused 1 'cut.tsv: ' qcd-scale next.tsv cut.tsv
    done
    head -n -1 table.tsv >cut.tsv
    refused 1 'cut.tsv: cut short' qcd-scale cut.tsv
    cat cut.tsv next.tsv >joined.tsv
    refused 1 'joined.tsv: line .*cut short' qcd-scale joined.tsv
    { rough_fields && echo damage; } | qcd-wflow --time 0.5 --table - >failed.tsv 2>/dev/null || true
    refused 1 'standard input: .*failed' qcd-scale <failed.tsv
}

@test "tables from an editor or a spreadsheet give the same result" {
    made_up count=4 first=1000 >table.tsv
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/\t/,/g; s/$/,,/' 's/\t/   /g' '1s/^# //' \
        's/\t/;/g; /^#/!s/\./,/g' '/^#/!s/\./,/g' '/^#/!s/\./,/g; s/\t/","/g; s/.*/"&"/' \
        '1s/$/\tP_re\tP_im/; /^#/!s/$/\tnan\tnan/' '/^# field/s/ /,/g' \
        '1s/^/Run of May\n\n/' '/^#/!s/\t-/\t\xe2\x88\x92/g' 's/^[0-9]\+/&.0/' \
        's/^\([^\t]*\)\t\([^\t]*\)/\2\t\1/'; do
        sed "$edit" table.tsv >edited.tsv
        same_report table.tsv edited.tsv
    done
}

@test "damaged cells are refused with their line" {
    made_up count=2 first=1000 >table.tsv
    for edit in '5s/\t[^\t]*/\tnan/' '5s/\t[^\t]*/\t/' '5s/\t[^\t]*/\t#REF!/' '5s/^1/1,/' \
        '5s/^1/1./' '5s/\t[^\t]*/\t1e300/'; do
        sed "$edit" table.tsv >edited.tsv
        refused 1 'edited.tsv: line 5: ' qcd-scale edited.tsv
    done
    grep -v '# field' table.tsv >edited.tsv
    refused 1 "no '# field' line" qcd-scale edited.tsv
}

@test "the export has openQCD's layout" {
    rough_fields --count 2 >fields
    qcd-wflow --time 0.25 --every 0.1 --slices - fields >slices.tsv
    qcd-scale --ms-dat r1.ms.dat slices.tsv 2>notes
    grep 'ends at t = 0.2,' notes
    qcd-scale -q --ms-dat r1.ms.dat slices.tsv
    local array=$((3 * 6 * 8)) second=$((20 + 4 + 3 * 3 * 6 * 8))
    [[ $(wc -c <r1.ms.dat) == $((second + 4 + 3 * array)) ]]
    [[ $(od -An --endian=little -td4 -N12 r1.ms.dat | xargs) == '1 2 6' ]]
    [[ $(od -An --endian=little -td4 -j "$second" -N4 r1.ms.dat | xargs) == 1 ]]
    double_at() { od -An --endian=little -tf8 -j "$1" -N8 r1.ms.dat | xargs; }
    near "$(double_at 12)" 0.1 0
    for k in 0 1 2; do
        near "$(double_at $((second + 4 + k * array + (2 * 6 + 4) * 8)))" \
            "$(awk -v k="$k" '$1 == 1 && $2 == 0.2 && $3 == 4 { printf "%.17g", (k == 2 ? -1 : 1) * $(4 + k) }' slices.tsv)" 0
    done
}

@test "the export refuses uneven grids, missing slices and the wrong table" {
    rough_fields -o field
    qcd-wflow --time 0.5 --slices slices.tsv --table - field >table.tsv
    refused 1 'slices.tsv: .*--every' qcd-scale --ms-dat r1.ms.dat slices.tsv
    refused 1 'table.tsv: .*--slices' qcd-scale --ms-dat r1.ms.dat table.tsv
    refused 1 'slices.tsv: .*--table' qcd-scale slices.tsv
    qcd-wflow --time 0.2 --every 0.1 --slices - field >slices.tsv
    sed 12d slices.tsv >gap.tsv
    refused 1 'gap.tsv: .*slices 0 to 5.*t = 0.1' qcd-scale --ms-dat r1.ms.dat gap.tsv
    refused 1 'field: holds binary data' qcd-scale --ms-dat field slices.tsv
    refused 2 'only exports' qcd-scale --ms-dat r1.ms.dat --json slices.tsv
    [[ ! -e r1.ms.dat ]]
}

@test "the export has openQCD's sign of Q" {
    need_data
    qcd-wflow --time 0.01 --every 0.01 --slices - "$DATA/openqcd.open.cnfg" | qcd-scale --ms-dat r1.ms.dat
    near "$(od -An --endian=little -tf8 -w8 -j $((24 + 2 * 2 * 8 * 8)) -N64 r1.ms.dat |
        awk '{ sum += $1 } END { printf "%.14f", sum }')" 0.32066549926534 1e-12 # openQCD's own log
}

@test "the export refuses what is not one ensemble, unless --mixed" {
    rough_fields --count 11 >fields
    gauge 4x4x4x6 >>fields
    qcd-wflow --time 0.01 --every 0.01 --slices - fields >slices.tsv
    refused 1 'configuration 11 .*plaquette' qcd-scale --ms-dat r1.ms.dat slices.tsv
    qcd-scale --mixed --ms-dat r1.ms.dat slices.tsv 2>&1 | grep 'not one ensemble'
}
