# What the suites of qcd-smear, qcd-loops and qcd-density share. OPTIONS go to every tool.

# last_row: the last numbers of a table on standard input, without cfg.
last_row() {
    grep -v '^#' | tail -n 1 | cut -f 2-
}

# known_plaquettes OPTIONS...: of other programs' files, as GLU and MILC confirm them.
known_plaquettes() {
    local file method dirs parameters steps plaq plaq_s plaq_t options row count=0
    while IFS=$'\t' read -r file method dirs parameters steps plaq plaq_s plaq_t _; do
        [[ $steps == [1-9]* && -f $DATA/$file ]] || continue
        [[ $parameters != */* ]] || parameters=alpha=$(awk "BEGIN { printf \"%.17g\", ${parameters#*=} }")
        read -r -a options <<<"--method ${method/ / --projection } --${parameters/=/ }"
        read -r -a row < <(qcd-smear -q "${options[@]}" --dirs "$dirs" --steps "$steps" --table - "$@" "$DATA/$file" | last_row)
        near "${row[1]}" "$plaq" 1e-13
        near "${row[2]}" "$plaq_s" 1e-13
        near "${row[3]}" "$plaq_t" 1e-13
        count=$((count + 1))
    done <"$DATA/smear.tsv"
    ((count >= 30))
}

# known_loops OPTIONS...
known_loops() {
    local file smearing quantity value row count=0
    while IFS=$'\t' read -r file smearing quantity value _; do
        [[ $quantity == W* || $quantity == polyakov* ]] || continue
        cat "$DATA/$file" >known
        [[ $smearing == none ]] || qcd-smear --method ape --projection max-trace --dirs xyz \
            --to double --alpha 0.61538461538461542 --steps "${smearing%% *}" "$@" "$DATA/$file" >known
        if [[ $quantity == W* ]]; then
            read -r -a row < <(qcd-loops --wilson "${quantity:2:3}" "$@" known | last_row)
            near "${row[2]}" "$value" 1e-13
        else
            read -r -a row < <(qcd-loops --direction "${quantity#* }" "$@" known | last_row)
            [[ $value =~ ^(.+)([-+].+)j$ ]]
            set -- "${BASH_REMATCH[@]:1}" "$@"
            near "${row[3]}" "$1" 1e-13
            near "${row[4]}" "$2" 1e-13
            shift 2
        fi
        count=$((count + 1))
    done <"$DATA/loops.tsv"
    ((count >= 17))
}

# turned_link LATTICE NUMBER DIAGONAL: a unit SU(3) field in which one link has these three pairs of
# reals on its diagonal.
turned_link() {
    awk -v links=$((4 * ${1//x/*})) -v number="$2" -v diagonal="$3" 'BEGIN {
        for (link = 0; link < links; link++) {
            split(link == number ? diagonal : "1 0 1 0 1 0", d)
            for (k = 0; k < 9; k++) print k % 4 ? "0 0" : d[k / 2 + 1] " " d[k / 2 + 2] } }' |
        field-kit ildg "$1" 3
}

# unprojectable COMMAND...: half of diag(-1, -1, 1) and half of its unit staples have rank 1.
unprojectable() {
    local projection
    turned_link 4x3x2x4 $((4 * (3 + 4 * (2 + 3 * (1 + 2 * 2))) + 1)) '-1 0 -1 0 1 0' >turned
    for projection in polar max-trace; do
        refused 1 'turned: in step 1, .* site \(3,2,1,2\) in direction y has no unique projection' \
            "$@" --method ape --projection $projection turned -o never
        [[ ! -e never ]]
    done
}
