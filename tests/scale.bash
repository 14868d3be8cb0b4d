# For the suites of qcd-scale. Made-up ensembles have t0 = 2.7 and w0 = 1.8 on 10x12x14x16: see
# made-up-flow.awk.

# made_up [NAME=VALUE...]
made_up() {
    awk "${@/#/-v}" -f "$BATS_TEST_DIRNAME/made-up-flow.awk"
}

# result FILTER [ARGUMENTS...]: what jq makes of the JSON report.
result() {
    qcd-scale -q --json "${@:2}" | jq -r "$1"
}

# same_report TABLE [ARGUMENTS...]: the arguments give exactly what that table does.
same_report() {
    qcd-scale -q --json "$1" >expected.json
    qcd-scale -q --json "${@:2}" | cmp - expected.json
}

rough_fields() {
    qcd-gauss --seed 1 --lattice 4x4x4x6 --field gauge "$@"
}
