#!/usr/bin/env bats
# shellcheck disable=SC2016  # awk programs
# shellcheck disable=SC2094  # cmp only reads its files

load common
load flow

# changed AWK: a 2x3x2x2 gauge field, with `link` and `real` counting from 0 in that program.
changed() {
    gauge 2x3x2x2 | field-kit dump |
        awk -v CONVFMT=%.17g -v OFMT=%.17g '{ link = int((NR - 1) / 18); real = (NR - 1) % 18 } '"$1"' 1' |
        field-kit ildg 2x3x2x2 3
}

@test "reunit: the polar factor of near, far and nearly singular links" {
    for set in $(instruction_sets); do QCD_SIMD=$set check-links polar-factor; done
}
@test "reunit: the rows method is Gram-Schmidt" { check-links rows-method; }
@test "reunit: idempotent, and gauge covariant" { check-links idempotent-and-covariant; }

@test "reunit: SU(2) rows are (a, b) over their norm" {
    for _ in 1 2 3 4; do echo 1 2 2 4 -1 0 3 1; done | field-kit ildg 1x1x1x1 2 |
        qcd-reunit --project --method rows >out
    for _ in 1 2 3 4; do echo 0.2 0.4 0.4 0.8 -0.4 0.8 0.2 -0.4; done | field-kit ildg 1x1x1x1 2 >expected
    same_fields out expected 3e-16
}

@test "reunit: a single-precision field comes back to the group" {
    gauge 4x3x5x2 --to single >single
    qcd-convert-prec --to double single >wide
    refused 1 'further than 1e-12' qcd-reunit --check wide
    qcd-reunit --to double single | qcd-reunit --check --tol 4e-15
    qcd-reunit single | qcd-reunit --check --tol 3e-7
}

@test "reunit: damage is refused unless --project is given" {
    changed 'link == 29 { $1 *= 1.01 }' >in
    refused 1 '1 bad link.*site \(1,0,1,0\), direction 1.*--project' qcd-reunit in
    wrote_only_failure
    qcd-reunit --project in >out
    gauge 2x3x2x2 >original
    same_fields out original 2e-15
}

@test "reunit: NaN, zero, rank 2 and a folded sign are always refused" {
    changed 'link % 40 == 6 && real == 3 { $1 = "nan" }' >nan
    changed 'link == 6 { $1 = 0 }' >zero
    changed 'link == 6 && real < 6 { row[real] = $1 } link == 6 && real >= 12 { $1 = 0.3 * row[real - 12] }' >rank2
    qcd-convert-prec --ignore-checksum --to single rank2 >rank2.single
    changed 'link >= 48 && link % 4 == 3 { $1 = -$1 }' >sign
    for method in polar rows; do
        reunit=(qcd-reunit --project --method "$method" -o out)
        refused 1 '3 bad links.*site \(1,0,0,0\), direction 2.*NaN' "${reunit[@]}" nan
        refused 1 '1 bad link.*site \(1,0,0,0\), direction 2.*zero' "${reunit[@]}" zero
        refused 1 'direction 2.*singular' "${reunit[@]}" rank2
        refused 1 'direction 2.*singular' "${reunit[@]}" rank2.single
        refused 1 '12 bad links.*site \(0,0,0,1\), direction 3.*phase -1' "${reunit[@]}" sign
    done
    [[ ! -e out ]]
    refused 1 'NaN' qcd-reunit --check nan
}

@test "reunit: the zero links of an open boundary stay" {
    open_field 3x2x2x3 >in
    for method in polar rows; do
        qcd-reunit --method $method in >out
        same_fields in out 2e-15
    done
    qcd-reunit --check in
}

@test "reunit: --check prints the largest deviation and its place" {
    changed 'link == 29 { $1 *= 1.00001 }' >in
    qcd-reunit --check --tol 1e-4 in >report
    [[ $(<report) == 'in: largest deviation 3e-05 at site (1,0,1,0), direction 1' ]]
    refused 1 '1 of 96 links' qcd-reunit --check --tol 1e-5 in
    cmp refused.out report
}

@test "reunit: other kinds of field are refused" {
    refused 1 "not a gauge field: it holds 'Dirac fermion'" qcd-reunit \
        < <(qcd-gauss --seed 1 --lattice 2x2x2x2 --field wilson)
}
