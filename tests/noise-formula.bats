#!/usr/bin/env bats
# A seed must give the numbers that qcd-gauss(1) states, and not only their distribution.

load common

@test "gauss: Z2, Z4 and U(1) noise follow the stated formulas" { check-noise stated-noise; }
@test "gauss: momenta, and links of a width, follow the stated formulas" { check-noise stated-matrices; }
