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

@test "numbers: generated links take theirs from the name, without its ending" {
    gauge 2x2x2x2 | tee cfg_10.ildg cfg_20.ildg32 >cfg.30.su3
    [[ $(numbers cfg_10.ildg cfg_20.ildg32 cfg.30.su3) == '10 20 30' ]]
}

@test "numbers: a name numbers only the first field of its file" {
    gauge 2x2x2x2 --count 2 -o cfg_50
    [[ $(json .cfg cfg_50 | xargs) == '50 null' ]]
}

@test "numbers: what is stored decides, unless every file stores 1 or the user prefers names" {
    stamped 1 cfg.100
    stamped 1 cfg.110
    stamped 2 cfg.120
    [[ $(numbers cfg.110 cfg.120) == '1 2' ]]
    [[ $(numbers cfg.100 cfg.110) == '100 110' ]]
    [[ $(numbers --cfg-from name cfg.120) == 120 ]]
    [[ $(numbers --cfg-from metadata cfg.100 cfg.110) == '1 110' ]]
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
