#!/usr/bin/env bats
# qcd-scale's errors, digit by digit. A statistical bound would let a wrong window or bias pass.

load common

@test "scale: values, errors and windows are those that pyerrors gave, with gaps too" {
    need_program jq
    awk -v count=400 -v rho=0.8 -v step=0.5 -v 'field=lattice=10x12x14x16 colors=3' \
        -f "$BATS_TEST_DIRNAME/made-up-flow.awk" >whole.tsv
    awk '!/^# input/ && (/^#/ || $1 % 7 != 3)' whole.tsv >gaps.tsv
    for table in whole gaps; do qcd-scale -q --json --w0-fm '0.1800(5)' $table.tsv >$table.json; done
    local rows=0 known
    while read -r table result known; do
        echo "$table $result"
        # The curves are interpolated, and the known values have seven digits.
        near "$(jq --argjson known "[${known//$'\t'/,}]" ".$result"' |
            [.value, .error, .error_of_error, .tau_int, .tau_int_error, .window] |
            [., $known] | transpose | map(.[0] / .[1] - 1 | fabs) | max' "$table.json")" 0 1e-5
        rows=$((rows + 1))
    done < <(grep -v '^#' "$ROOT/tests/data/scale-errors.tsv")
    ((rows == 14))
}
