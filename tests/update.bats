#!/usr/bin/env bats

load common

momenta() {
    qcd-gauss --seed 2 --field momentum --lattice "$@"
}

@test "update: the exponential agrees with a long series for norms from 0 to 50" {
    for set in $(instruction_sets); do QCD_SIMD=$set check-links exponential; done
}
@test "update: a step and its reverse return the field" { check-links reversible; }

@test "update: each field of a stream takes the next momenta" {
    gauge 2x3x2x2 --count 2 >links
    momenta 2x3x2x2 --count 2 | qcd-update --momentum - --step 0.3 links | qcd-slice --index 1 >second
    gauge 2x3x2x2 --first 1 | qcd-update --momentum <(momenta 2x3x2x2 --first 1) --step 0.3 >alone
    same_fields second alone 0
    refused 1 'field 1: .*no momenta left' qcd-update --momentum <(momenta 2x3x2x2) --step 1 links -o out
    refused 1 'more momenta than' qcd-update --momentum <(momenta 2x3x2x2 --count 3) --step 1 links -o out
    [[ ! -e out ]]
}

@test "update: clears the flow time" {
    gauge 2x2x2x2 | qcd-wflow --time 0.1 --action dbw2 | qcd-update --momentum <(momenta 2x2x2x2) --step 0.1 |
        qcd-wflow --time 0.1 >out
    [[ $(fact 'flow time' out) == 0.1 && $(fact 'flow action' out) == wilson ]]
}

@test "update: what does not fit is refused, with nothing written" {
    gauge 2x2x2x2 >links
    momenta 2x2x2x2 >p
    momenta 2x2x2x4 >longer
    momenta 2x2x2x2 --colors 2 >su2
    qcd-gauss --seed 1 --lattice 2x2x2x2 >vector
    field-kit dump <p | paste - - | awk '{ printf "%.17g %s\n", -$2, $1 }' | field-kit scidac 2x2x2x2 3 0 >antihermitian
    cp p damaged
    flip_bit damaged $(($(payload_offset p) + 7))
    while read -r file pattern; do
        refused 1 "$pattern" qcd-update --momentum "$file" --step 0.1 links
        wrote_only_failure
    done <<'END'
longer lattice is 2x2x2x2, but that of longer is 2x2x2x4
su2 3 colours, but su2 has 2
vector vector: not a field of momenta
antihermitian not traceless Hermitian
links not traceless Hermitian
damaged damaged: wrong checksum
END
    refused 1 'not unitary' qcd-update --momentum p --step 0.1 p
    refused 1 'above 1e8' qcd-update --momentum p --step 1e300 links
    refused 2 'both come from standard input' qcd-update --momentum - --step 1 <links
}

@test "bad momenta are blamed on their own file" {
    gauge 2x2x2x2 -o links
    gauge 2x2x2x2 -o wrong
    refused 1 '^qcd-update: wrong: .*not traceless Hermitian' qcd-update --momentum wrong --step 0.1 links
    qcd-gauss --seed 1 --like links --field momentum -o momenta
    cp momenta not-links
    refused 1 '^qcd-update: not-links: .*not unitary' qcd-update --momentum momenta --step 0.1 not-links
}
