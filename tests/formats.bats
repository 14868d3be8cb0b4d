#!/usr/bin/env bats
# Reading: each format's variants, and what is refused.

load common
load files

@test "one field in every format, under misleading names and joined in a pipe, is the same" {
    gauge 2x4x6x8 --to single -o links
    local format plaquette
    plaquette=$(json .plaquette links)
    for format in ildg scidac nersc milc openqcd; do
        convert "$format" links -o "$format.ildg"
        qcd-wflow --time 0 --table - "$format.ildg" >table
        near "$(cell table 0 plaq)" "$plaquette" 1e-7
    done
    [[ $(cat ./*.ildg ./*.ildg | qcd-convert-prec --to double | json .plaquette | uniq -c) =~ ^\ *10\ $plaquette$ ]]
    [[ $(cat ./*.ildg | json .format --header | xargs) == 'ILDG+SciDAC MILC NERSC openQCD SciDAC' ]]
}

@test "other programs' files of one field give the same links" {
    need_data
    local twins
    for twins in lat.sample.l4444{,.ildg} lat.sample.l4448{,.foreign} glu.{openqcd,hirep} grid.{nersc,ildg}; do
        convert ildg "$DATA/$twins" | payload | cksum
    done | uniq -c | awk '$1 % 2 { exit 1 }'
}

@test "little-endian NERSC files are read, whether or not they say so" {
    gauge 2x3x4x5 -o links
    for name in IEEE64LITTLE IEEE64; do
        foreign-file nersc-little 2 3 4 5 "$name" <links >nersc
        [[ $(json '.checksum, .cfg' nersc) == $'good\n840' ]]
        convert ildg nersc -o back
        same_fields links back 1e-14
    done
}

@test "a MILC file with a list of sites is put in order" {
    gauge 2x3x4x5 --to single -o links
    foreign-file milc-listed 2 3 4 5 <links >milc
    convert ildg <(cat milc) -o back
    same_fields links back 0
    flip_bit milc 92
    refused 1 'list of sites is damaged' qcd-info milc
}

@test "HiRep files are read, with HiRep's weights at an open boundary" {
    gauge 12x6x8x7 -o links
    local plaquette
    plaquette=$(json .plaquette links)
    foreign-file hirep 12 6 8 7 "$plaquette" <links >file
    convert ildg --threads 3 file -o back
    same_fields links back 0
    open_links | foreign-file hirep 2 4 2 6 1 | qcd-convert-prec --to double >open
    [[ $(fact boundary open) == open ]]
    refused 1 'wrong plaquette' qcd-info <(open_links | foreign-file hirep 2 4 2 6 0.99)
}

@test "a changed link fails each format's own check, in a filter too" {
    gauge 2x2x4x2 --to single -o links
    for format in nersc milc openqcd; do
        convert "$format" links >file
        flip_bit file $(($(stat -c %s file) - 2))
        refused 1 'wrong (checksum|plaquette)' qcd-convert-prec --to double file
    done
    convert nersc links >file
    replace_text <(replace_text file 'DIMENSION_3 = 4' 'DIMENSION_3 = 2') 'DIMENSION_1 = 2' 'DIMENSION_1 = 4' >turned
    refused 1 'wrong plaquette' qcd-reunit turned
}

@test "a DDalphaAMG file is not taken for openQCD's, even in a rescue" {
    need_data
    refused 1 'DDalphaAMG' qcd-info "$DATA/ddalphaamg.4444.cnfg"
    [[ ! -s refused.out ]]
    refused 1 'DDalphaAMG' qcd-convert-prec --to double "$DATA/ddalphaamg.4444.cnfg"
    refused 1 'DDalphaAMG' convert ildg --ignore-checksum "$DATA/ddalphaamg.4444.cnfg"
}

@test "a rescued openQCD file is marked if it has Schroedinger functional boundaries" {
    gauge 2x2x2x4 -o links
    convert openqcd links -o periodic
    field-kit dump <links | awk '{ k = NR - 1; print k < 576 && k % 72 < 54 ? k % 18 % 8 == 0 : $1 }' |
        field-kit ildg 2x2x2x4 3 | convert openqcd -o fixed
    flip_bit fixed 21
    refused 1 'Schroedinger' convert ildg fixed
    local rescue=(ildg --input-format openqcd --ignore-checksum)
    [[ $(convert "${rescue[@]}" fixed | json .stated_boundary) == 'Schroedinger functional' ]]
    [[ $(convert "${rescue[@]}" periodic | json .stated_boundary) == null ]]
}

@test "a split QIO file is refused as such" {
    gauge 2x2x2x2 -o links
    refused 1 'split QIO file' qcd-info <(replace_text links '<volfmt>0' '<volfmt>2')
}

@test "files without sizes ask for them, and check them" {
    gauge 2x3x4x5 --colors 2 -o links
    bare_payload links >bare
    convert su2hmc links -o hmc
    refused 1 'give --lattice.*--colors' qcd-info bare
    refused 1 '--colors' qcd-info --lattice 2x3x4x5 bare
    refused 1 'su2hmc.*--lattice' qcd-info hmc
    refused 1 '--lattice' qcd-info --lattice 2x3x4x4 hmc
    refused 1 'cut short' qcd-info --lattice 2x3x4x6 hmc
    head -c -4 hmc >short-seed
    for file in bare hmc short-seed; do
        near "$(fact plaquette --lattice 2x3x4x5 --colors 2 "$file")" "$(fact plaquette links)" 1e-12
    done
}

@test "su2hmc's old order has t fastest" {
    gauge 5x1x1x3 --colors 2 | convert su2hmc >hmc
    convert ildg --lattice 3x1x1x5 --input-format su2hmc-2021 hmc | field-kit dump | sed -n 33,64p >second
    convert ildg --lattice 5x1x1x3 hmc | field-kit dump | sed -n 161,192p | cmp - second
}

@test "su2hmc's files are not read in the wrong order unasked" {
    qcd-heatbath --beta 2.3 --colors 2 --lattice 4x4x4x4 --seed 1 --thermalise 5 --start hot --format su2hmc -o new
    # Reversing the coordinates twice restores them.
    convert su2hmc --lattice 4x4x4x4 --input-format su2hmc-2021 new -o old
    refused 1 'random links.*su2hmc-2021' qcd-reunit --lattice 4x4x4x4 old
    [[ $(fact plaquette --lattice 4x4x4x4 --input-format su2hmc-2021 old) == $(fact plaquette --lattice 4x4x4x4 new) ]]
}

@test "ILDG 1.2: two rows, several updates in a file, and no checksum" {
    gauge 2x3x1x2 -o links
    payload links | split -b 144 --filter='head -c 96' | field-kit record ildg-binary-data >rows
    {
        ildg_format 2x3x1x2 '<version>1.2</version><rows>2</rows>'
        record ildg-update 10 && cat rows
        record ildg-update 20 && cat rows
        ildg_format 2x3x1x2 && record ildg-update 30 && bare_payload links
    } >file
    [[ $(json '.cfg, .checksum' file | xargs) == '10 absent 20 absent 30 absent' ]]
    qcd-slice --index 1 file -o second
    same_fields links second 1e-14
    [[ $(json '.cfg, .checksum' second | xargs) == '20 good' ]]
}

@test "each flavour of an ETMC propagator is a field" {
    qcd-gauss --seed 1 --field wilson --lattice 2x3x1x2 -o fermion
    field-kit extract scidac-binary-data <fermion | field-kit record scidac-binary-data >data
    record etmc-propagator-format '<precision>64</precision><flavours>2</flavours>
        <lx>2</lx><ly>3</ly><lz>1</lz><lt>2</lt>' | cat - data data >etmc
    [[ $(json .kind etmc | xargs) == 'Dirac fermion Dirac fermion' ]]
    qcd-slice --index 1 etmc -o second
    same_fields fermion second 0
}

@test "invalid LIME is refused with its record and offset" {
    gauge 2x2x2x2 -o links
    bare_payload links >data
    refused 1 'byte 0' qcd-info <(printf X && tail -c +2 links)
    refused 1 "'ildg-format' at byte 0.*precision" qcd-info <(ildg_format 2x2x2x2 '<precision/>' && cat data)
    refused 1 "'ildg-binary-data' at byte [0-9]+ has 9216 .* 13824" qcd-info <(ildg_format 2x2x2x3 && cat data)
    refused 1 'extent in y is 0' qcd-info <(ildg_format 2x0x2x2 && cat data)
    refused 1 'extent in t is -2' qcd-info <(ildg_format 2x2x2x-2 && cat data)
    refused 1 'sp4gauge' qcd-info <(ildg_format 2x2x2x2 '<field>sp4gauge</field>' && cat data)
}

@test "stated boundaries survive a pipe, or the conversion is refused" {
    gauge 2x2x2x2 -o links
    replace_text <(convert nersc links) '_4 = PERIODIC' '_4 = ANTIPERIODIC' >archive
    record grid-format '<boundary><elem>PERIODIC</elem><elem>ANTIPERIODIC</elem></boundary>' | cat - links >grid
    for file in archive grid; do
        [[ $(qcd-convert-prec --to half "$file" | qcd-reunit | convert nersc | json .stated_boundary) == antiperiodic ]]
        refused 1 'antiperiodic.*--force' convert openqcd "$file"
    done
    [[ $(convert nersc links | json .stated_boundary) == null ]]
}

@test "padding after a file is skipped, and a compressed one is named" {
    gauge 2x2x2x2 --to single -o links
    for format in ildg nersc milc; do
        convert $format links -o file
        { cat file && echo && cat file && head -c 5000 /dev/zero; } >padded
        [[ $(json .checksum padded | xargs) == 'good good' ]]
    done
    refused 1 'compressed' qcd-info <(gzip <links)
}

@test "records that usually come first may follow the data, but a cut after the next field's is seen" {
    gauge 2x2x2x2 -o links
    { ildg_format 2x2x2x2 && bare_payload links; } >plain
    record xlf-info 'trajectory nr = 12' >xlf
    cat plain xlf | qcd-reunit >out
    [[ $(field-kit extract qcd-tools-late-xlf-info <out) == 'trajectory nr = 12' ]]
    [[ $(cat out out | json .cfg | xargs) == 'null null' ]]
    [[ $(cat plain xlf plain | json .cfg | xargs) == 'null 12' ]]
    refused 1 'cut short' qcd-reunit -o lost <(cat xlf plain xlf)
    { cat plain && record ildg-data-lfn lfn://late; } | qcd-convert-prec --to double >out
    [[ $(field-kit extract qcd-tools-late-ildg-data-lfn <out) == lfn://late ]]
}

@test "bare links of half the volume are not taken for single precision" {
    gauge 2x2x2x2 | bare_payload /dev/stdin >bare
    refused 1 'give the right --lattice' qcd-info --lattice 2x2x2x4 bare
    { ildg_format 2x2x2x2 '<field></field>' && cat bare; } | qcd-info
}

@test "NERSC: a Fortran exponent is checked, and a missing sum is called absent" {
    gauge 2x2x2x2 | convert nersc >links
    refused 1 'wrong plaquette' qcd-reunit -o out <(replace_text links '^PLAQUETTE.*' 'PLAQUETTE = 0.1D+00')
    [[ $(replace_text links '^CHECKSUM' NO_SUM | json .checksum) == absent ]]
}

@test "NERSC: an open field says so, and still converts; other boundaries are not flowed" {
    open_links | convert nersc >open
    grep -aq '^BOUNDARY_4 = *OPEN$' open
    convert openqcd open | qcd-wflow --time 0.01 -o out
    gauge 2x2x2x2 | convert nersc >links
    for boundary in OPEN ANTIPERIODIC; do
        replace_text links 'BOUNDARY_4 = PERIODIC' "BOUNDARY_4 = $boundary" >stated
        refused 1 'boundaries are' qcd-wflow --time 0.01 -o lost stated
        refused 1 'cannot say that the boundaries' convert openqcd -o lost stated
    done
    [[ ! -e lost ]]
}

@test "joined files keep their own records" {
    need_data
    files=("$DATA"/{glu.ildg,grid.ildg,tmlqcd-5.2.0.ildg,milc.ildg,grid.scidac,tmlqcd-5.2.0.ildg})
    cmp <(cat "${files[@]}" | json '.records | tostring') <(json '.records | tostring' "${files[@]}")
}

@test "files of release 0.1.0 open with their history, number and flow" {
    for file in "$ROOT"/tests/data/history-v1.{ildg,nersc}; do
        [[ $(json '.checksum, .cfg, .cfg_from, .flow_action, .flow_time' "$file" | xargs) == 'good 12 null symanzik 0.25' ]]
        [[ $(json '.history[1]' "$file") == 'qcd-wflow 0.1.0 --time 0.25 --action symanzik '*' --to single' ]]
        near "$(json .plaquette "$file")" 0.987428525 1e-7
        qcd-wflow --time 0.05 --table table "$file" -o flowed
        grep -q 'action=symanzik.* beta=2.3$' table
        [[ $(cell table 0.3 cfg) == 12 ]]
    done
}
