#!/usr/bin/env bats
# The weights files of qcd-oprod.

load common

# gives HOPS CLEAN TEXT...: each text, with printf's escapes, weighs two vectors as CLEAN does.
gives() {
    qcd-gauss --seed 1 --lattice 2x2x2x4 --count 2 >in
    qcd-oprod --hops "$1" --weights <(printf '%b' "$2") in >expected
    for text in "${@:3}"; do
        echo "$text"
        qcd-oprod --hops "$1" --weights <(printf '%b' "$text") in >out
        same_fields out expected 0
    done
}

# rejects HOPS PATTERN TEXT...
rejects() {
    qcd-gauss --seed 1 --lattice 2x2x2x4 --count 2 >in
    for text in "${@:3}"; do
        printf '%b' "$text" >bad
        refused 1 "bad: $2" qcd-oprod --hops "$1" --weights bad in
    done
}

@test "weights: as people save them" {
    gives 1,3 '1 0.5\n-2 0.25\n' '\xef\xbb\xbfC1,C3\r\n1,0.5\r\n,\r\n-2,0.25' \
        '# poles\n\n1.0D0\t5E-1 # first\n  -2  .25\n\n' '"C3";"C1"\n0,5;1\n0,25;-2\n' \
        'Weights of May\n1 0.5\n-2 0.25\n' '# The factors C1 and C3\n1 0.5\n-2 0.25\n'
}

@test "weights: with one sum, a row needs one number" {
    gives 3 '0 2\n0 5\n' '2\n5\n' 'C3\n2\n5\n' 'weight\n2\n5\n' '# factors for C3\n2\n5\n'
    rejects 1,3 'line 1: expected two numbers' '2\n5\n'
}

@test "weights: a header names the columns, also as a comment" {
    gives 1,3 '1 0.5\n-2 0.25\n' '# C3 C1\n0.5 1\n0.25 -2\n' 'k,c_1,c_3\n0,1,0.5\n1,-2,0.25\n' \
        'pole C3 C1\n# C3 is the Naik term\nlow 0.5 1\nhigh 0.25 -2\n' '1 0.5\n# C3 C1\n0.25 -2\n'
    gives 1 '0.5\n1.25\n' 'k C1\n0 0.5\n1 1.25\n' '# k C1\n0 0.5\n1 1.25\n'
    rejects 1,3 'line 2: the header in line 1 has no column C3' 'k C1\n0 0.5\n1 1.25\n'
    rejects 1 'line 2: .*no column C1' 'C3\n2\n5\n'
    rejects 1 'line 2: .*more than one column C1' 'C1 C1\n2 1\n5 1\n'
    rejects 1 'line 2: ambiguous: the header in line 1' 'k weight\n0 2\n1 5\n' 'k,pole weight\n0,2.0\n1,5.0\n'
    rejects 1,3 'line 2: ambiguous: line 1 names C1 or C3' '# columns: C3 C1\n0.5 1\n0.25 -2\n' \
        'k,C1,C3\n0,1.0,\n1,2.0,\n'
    rejects 1 'line 2: ambiguous: line 1 names C1 or C3' 'k,C1\n0,\n1,\n'
}

@test "weights: with one sum, text above two columns must name them" {
    rejects 1 "line 2: ambiguous: the header in line 1.*'k C1'" '# k weight\n0 0.5\n1 1.25\n' \
        'pole index  weight\n0 0.5\n1 1.25\n'
    gives 3 '2\n5\n' '# May\n# the factors C1 and C3\n0 2\n0 5\n' '0 2 # first\n# second\n0 5\n'
}

@test "weights: a comma or point that can be read in two ways is refused" {
    rejects 1 'ambiguous: .*decimal comma' '0,5\n1,25\n' '-0,5e-1\r\n1,25\r\n'
    rejects 1 '.*ambiguous' 'C1\n0,5\n1,25\n' 'weight\n0,5\n1,25\n'
    rejects 3 'line 2: found 2 values, but 1' '2\n0,5\n'
    rejects 1,3 'line 1: ambiguous: .*thousands' '1,234\t1\n2\t1\n'
    rejects 1,3 'line 2: ambiguous: .*point in line 1' '1.234;1\n0,5;1\n'
    gives 1 '0\n1\n' 'C1,C3\n0,5\n1,25\n' '0,5\n1,2.5\n'
    gives 1 '0.5\n1.25\n' '"0,5"\n"1,25"\n' '0,5;\n1,25;\n'
    gives 1,3 '0 5\n1 25\n' '0,5\n1,25\n'
}

@test "weights: bad rows, and too few or too many, are refused" {
    rejects 1,3 "line 2: 'O.25' is not a number" '1 0.5\n-2 O.25\n'
    rejects 1,3 'line 1: expected two numbers' '1,5 0,5\n'
    rejects 1 'line 1: .* is not a number' 'nan\n2\n5\n' 'Inf\n2\n5\n' 'NaN nan\n0 2\n1 5\n'
    rejects 1,3 'no weights' 'C1 C3\n'
    printf '1 0.5\n-2 0.25\n' >clean
    refused 1 'more vectors than the 2 rows' qcd-oprod --weights clean in in
    refused 1 'has 2 rows, but there were 1' qcd-oprod --weights clean < <(qcd-slice --index 0 in)
}
