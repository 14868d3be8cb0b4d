#!/usr/bin/env bats
# Which number a configuration gets in a flow table.

load common
load files

numbers() {
    qcd-wflow --time 0 --table - "$@" | awk '!/^#/ { print $1 }' | xargs
}

# stamped NUMBER FILE: a configuration that stores this number.
stamped() {
    gauge 2x2x2x2 | convert nersc | replace_text - 'SEQUENCE_NUMBER = 1' "SEQUENCE_NUMBER = $1" |
        grep -av QCD_TOOLS_HISTORY | head -c -1 >"$2"
}

# unnumbered FILE...
unnumbered() {
    gauge 2x2x2x2 | tee "$@" >/dev/null
}

sequence_number() {
    convert nersc "$@" | grep -a '^SEQUENCE_NUMBER' | xargs -n 1 | grep '^[0-9]' | xargs
}

@test "numbers: names give the last run of digits in which they differ, and one name its last" {
    unnumbered cfg{8,9,10,100}_b5.7 r{1,2}n{30,40}.su3
    [[ $(numbers cfg100_b5.7 cfg10_b5.7 cfg8_b5.7 cfg9_b5.7) == '100 10 8 9' ]]
    [[ $(numbers r1n30.su3 r1n40.su3 r2n30.su3 r2n40.su3) == '30 40 30 40' ]]
    [[ $(numbers cfg8_b5.7) == 7 ]]
    run -1 grep -E 'repeats|place' <(qcd-wflow --time 0 --table - r*)
}

@test "numbers: a pattern chooses among a name's" {
    mkdir 12
    unnumbered cfg8_b5.7.ildg 12/U
    [[ $(numbers --cfg-from 'cfg%d_b5.7' cfg8_b5.7.ildg) == 8 && $(numbers --cfg-from '%d/U' 12/U) == 12 ]]
    [[ $(numbers --cfg-from '%06d_b' cfg8_b5.7.ildg) == 8 ]]
    refused 2 'finds no number in the name of 12/U' qcd-info --cfg-from 'cfg%d' cfg8_b5.7.ildg 12/U
    refused 2 'or a pattern' qcd-info --cfg-from '%d_%d' 12/U
}

@test "numbers: what is stored decides, if all have one and not all the same" {
    stamped 5 cfg.100
    stamped 5 cfg.110
    stamped 2 cfg.120
    unnumbered cfg.130
    [[ $(numbers cfg.100) == 5 && $(numbers cfg.100 cfg.110 cfg.120) == '5 5 2' ]]
    [[ $(numbers cfg.100 cfg.110) == '100 110' && $(numbers cfg.110 cfg.120 cfg.130) == '110 120 130' ]]
    [[ $(numbers --cfg-from name cfg.120) == 120 && $(numbers --cfg-from place cfg.110 cfg.120) == '0 1' ]]
    [[ $(numbers --cfg-from metadata cfg.100 cfg.110) == '5 5' ]]
    refused 1 'cfg.130: .*from the metadata.*--cfg-from' qcd-wflow --cfg-from metadata --time 0 --table t cfg.130
}

@test "numbers: else they are places, and the table says so" {
    unnumbered cfg.10 cfg.20 cfg.30.su3 last
    cat cfg.10 cfg.20 >two.5
    for inputs in 'cfg.10 last' two.5 'cfg.10 cfg.30.su3'; do
        # shellcheck disable=SC2086
        [[ $(numbers $inputs) == '0 1' && $(qcd-wflow --time 0 --table - $inputs | grep -c '^# field.* numbers=place$') == 2 ]]
    done
    [[ $(numbers <(cat cfg.10) <(cat cfg.20)) == '0 1' && $(json .cfg two.5 | xargs) == 'null null' ]]
}

@test "numbers: in a pipe the first field decides" {
    stamped 5 a
    stamped 7 b
    unnumbered c
    [[ $(cat a b | numbers) == '5 7' && $(cat c a b | numbers) == '0 1 2' ]]
    refused 1 'field has none.*--cfg-from place' qcd-wflow --time 0 --table t < <(cat a c)
    cat a c | qcd-reunit >/dev/null
}

@test "numbers: one from a name survives a pipe, but is marked, and yields to the present name" {
    stamped 1 cfg.100
    stamped 1 cfg.110
    [[ $(qcd-reunit cfg.100 cfg.110 | convert nersc | numbers) == '100 110' ]]
    qcd-reunit cfg.100 cfg.110 -o both.3
    [[ $(numbers both.3) == '100 110' && $(numbers --cfg-from metadata both.3) == '1 1' ]]
    [[ $(json '.cfg, .cfg_from, .stored_cfg' both.3 | xargs) == '100 name 1 110 name 1' ]]
    unnumbered cfg8_b5.7
    convert ildg cfg8_b5.7 | tee renamed.8 >plain
    [[ $(numbers renamed.8) == 8 && $(numbers plain) == 7 && $(json .cfg_from plain) == name ]]
}

@test "numbers: another program's header gets one from a name only if that is certain" {
    unnumbered cfg.100 cfg{8,9}_b5.7
    [[ $(sequence_number cfg.100) == 100 && $(sequence_number cfg8_b5.7 cfg9_b5.7) == '1 1' ]]
    [[ $(sequence_number --cfg-from 'cfg%d' cfg8_b5.7 cfg9_b5.7) == '8 9' ]]
    convert nersc cfg.100 -o moved.200
    [[ $(numbers moved.200) == 200 ]]
}

@test "the table has the coupling where the history or a header states it" {
    beta() { qcd-wflow --time 0 --table - | sed -n 's/^# field.* beta=\([^ ]*\).*/\1/p'; }
    unnumbered c
    [[ $(qcd-heatbath --beta 5.123456789 --lattice 2x2x2x2 --seed 1 --thermalise 1 | qcd-reunit | beta) == 5.123456789 ]]
    [[ $(convert nersc c | replace_text - '^CREATOR.*' 'BETA = 6.100000' | qcd-reunit | beta) == 6.1 ]]
    [[ $({ record xlf-info $'plaquette = 0.5\n beta = 3.900000, kappa = 0.16' && cat c; } | beta) == 3.9 ]]
    [[ -z $(beta <c) && -z $({ record xlf-info ' beta = 0.000000, kappa = 1' && cat c; } | beta) ]]
    [[ -z $(convert nersc c | replace_text - '^CREATOR.*' 'BETA = 5,7' | beta) ]]
    need_data
    [[ $(beta <"$DATA/lat.sample.l4444.ildg") == 7 && $(beta <"$DATA/milc.8884.nersc") == 5.25 ]]
}

@test "numbers: replicas that went through one flow get their numbers back, and are not taken for one run" {
    mkdir a b
    qcd-heatbath --beta 5.4 --lattice 4x4x4x4 --seed 1 --thermalise 8 --separation 1 --count 5 --out-dir a
    qcd-heatbath --beta 5.4 --lattice 4x4x4x4 --seed 2 --thermalise 8 --separation 1 --count 5 --out-dir b
    for replica in a b; do qcd-wflow --time 2 --table $replica.tsv $replica/* >/dev/null; done
    qcd-scale -q --json --first 10 --replicas file a.tsv b.tsv >apart
    qcd-wflow --time 2 --table - a/* b/* >both.tsv
    refused 1 'use --replicas name' qcd-scale both.tsv
    qcd-scale -q --json --first 10 --replicas name both.tsv >together
    [[ $(jq .configurations together) == 6 ]]
    cmp apart together
}
