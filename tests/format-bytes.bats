#!/usr/bin/env bats
# Other programs' formats against their definitions, without those programs' files.

load common

@test "bytes: openQCD's order of links, and its plaquette" { check-formats openqcd; }
@test "bytes: DDalphaAMG's order of links" { check-formats ddalphaamg; }
@test "bytes: MILC's headers and sums, in both byte orders" { check-formats milc; }
@test "bytes: NERSC's checksum, link trace and plaquette" { check-formats nersc; }
@test "bytes: su2hmc's arrays, from C and from Fortran" { check-formats su2hmc; }
