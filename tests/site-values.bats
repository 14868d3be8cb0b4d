#!/usr/bin/env bats
# Results against plain arithmetic on the dumped numbers of a field.

load common
load files

@test "info: the norm and the link trace are those of the numbers" {
    need_program jq
    for kind in staggered wilson gorkov momentum gauge; do
        qcd-gauss --seed 1 --lattice 3x4x2x5 --field $kind >in
        near "$(json .norm2 in)" "$(field-kit dump <in | awk '{ sum += $1 * $1 } END { printf "%.17g", sum }')" 1e-9
    done
    near "$(json .link_trace in)" \
        "$(field-kit dump <in | awk '(NR - 1) % 18 % 8 == 0 { sum += $1 } END { printf "%.17g", 6 * sum / NR }')" 1e-14
}

@test "oprod: a site's parity counts all four coordinates" {
    qcd-gauss --seed 1 --lattice 3x4x2x5 >in
    qcd-oprod --hops 1 in | field-kit dump >whole
    for parity in even odd; do
        awk -v parity=$parity '{ s = int((NR - 1) / 72); sum = s % 3 + int(s / 3) % 4 + int(s / 12) % 2 + int(s / 24)
            print sum % 2 == (parity == "odd") ? $1 : 0 }' whole | field-kit scidac 3x4x2x5 3 0 >expected
        qcd-oprod --hops 1 --parity $parity in >out
        same_fields out expected 1e-14
    done
}

@test "a dropped row of SU(4) comes back, where the determinant needs pivots" {
    # The row (0, 0, 0, -1), above those of an SU(3) link.
    qcd-gauss --seed 1 --lattice 3x4x2x5 --field gauge | field-kit dump |
        awk 'NR % 18 == 1 { print "0 0 0 0 0 0 -1 0" } { print } NR % 6 == 0 { print 0, 0 }' |
        field-kit ildg 3x4x2x5 4 >su4
    convert ildg --rows 3 su4 | convert ildg >back
    same_fields su4 back 1e-14
}
