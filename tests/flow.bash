# What the suites of the flow share.

# shellcheck disable=SC2034  # used by the suites
AWKWARD_LATTICES=(1x1x1x1 2x1x3x2 5x7x3x2 6x10x2x3 33x2x5x1 12x4x8x4)

# column_of TABLE N: that column's values, on one line.
column_of() {
    grep -v '^#' "$1" | cut -f "$2" | paste -s -d ' '
}

# milc_values OPTIONS...: MILC projected the links otherwise, which shows at 5e-8.
milc_values() {
    local rows=0 action xi t e_t e_s q
    while read -r action xi t e_t e_s q; do
        [[ $t != 0 ]] ||
            qcd-wflow "$@" --time 1 --step 0.0625 --action "$action" --anisotropy "$xi" \
                --table flow.tsv < <(cat "$DATA/lat.sample.l4448.scidac") | qcd-info >/dev/null
        near "$(cell flow.tsv "$t" E_t)" "$e_t" 5e-8
        near "$(cell flow.tsv "$t" E_s)" "$e_s" 5e-8
        near "$(cell flow.tsv "$t" Q)" "$q" 5e-8
        rows=$((rows + 1))
    done < <(grep -v '^#' "$DATA/flow.milc.tsv")
    ((rows == 12))
}

# reference_values OPTIONS...
reference_values() {
    local rows=0 row column i
    while read -r -a row; do
        qcd-wflow "$@" --time "${row[1]}" --step 0.01 --action "${row[0]/none/wilson}" --improved \
            --table - "$DATA/lat.sample.l4448.scidac" >flow.tsv
        i=2
        for column in plaq E_plaq E E_s E_t Q Q_imp; do
            near "$(cell flow.tsv "${row[1]}" $column)" "${row[i++]}" 1e-12
        done
        rows=$((rows + 1))
    done < <(grep -v '^#' "$DATA/flow.numpy.tsv")
    ((rows == 6))
}

# flow_awkward LATTICE NAME OPTIONS...: every stencil and both groups, into NAME.ildg and NAME.tsv.
flow_awkward() {
    { gauge "$1" --device cpu && gauge "$1" --device cpu --colors 2; } >awkward
    qcd-wflow --time 0.1 --step 0.05 --action zeuthen --anisotropy 1.1 --improved --table "$2.tsv" \
        "${@:3}" awkward | qcd-wflow --restart --time 0.1 --step 0.05 "${@:3}" >"$2.ildg"
}

# same_tables A B TOLERANCE
same_tables() {
    near "$(paste <(grep -v '^#' "$1") <(grep -v '^#' "$2") | awk -F '\t' '{
        for (i = 1; i <= NF / 2; i++) {
            d = $i - $(i + NF / 2)
            if ($i !~ /[0-9]/ || $(i + NF / 2) !~ /[0-9]/) d = 1e99
            if (d * d > worst * worst) worst = d
        } } END { print NR ? worst + 0 : "no rows" }')" 0 "$3"
}

# same_flows NAME NAME TOLERANCE
same_flows() {
    same_fields "$1.ildg" "$2.ildg" "$3"
    same_tables "$1.tsv" "$2.tsv" "$3"
}

# open_field LATTICE: rough links, with zeros from the last time slice to the first.
open_field() {
    gauge "$1" --device cpu | field-kit dump | awk -v lattice="$1" '
        BEGIN { split(lattice, n, "x"); first = 72 * n[1] * n[2] * n[3] * (n[4] - 1) }
        NR > first && (NR - 1) % 72 >= 54 { $1 = 0 } 1' | field-kit ildg "$1" 3
}
