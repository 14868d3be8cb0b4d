#!/usr/bin/env bash
# run.bash BUILD SECONDS [LIBFUZZER OPTIONS]: seeds the fuzzer with files that our tools write, and
# runs it. The corpus and any input that fails stay in BUILD/fuzz.
set -euo pipefail
PATH=$1/bin:$1/helpers:$PATH
mkdir -p "$1/fuzz/seeds" "$1/fuzz/corpus"
cd "$1/fuzz/seeds"

links() {
    qcd-gauss --seed 1 --field gauge --lattice "$@"
}

record() {
    printf %s "$2" | field-kit record "$1"
}

for format in ildg scidac nersc milc npy; do
    links 1x1x1x2 --to single | qcd-convert-format --format "$format" --overwrite -o "$format"
done
for format in ildg nersc; do
    links 1x1x1x2 | qcd-convert-format --format "$format" --rows 2 -o "$format-rows"
done
links 2x2x2x2 | qcd-convert-format --format openqcd --overwrite -o openqcd
links 2x2x2x2 --colors 2 | qcd-convert-format --format su2hmc --overwrite -o su2hmc
links 1x2x1x3 --colors 2 --format hirep >quaternions
links 1x1x1x2 --colors 2 --format nersc | LC_ALL=C sed s/SU2_GAUGE_2x2/SU3_GAUGE_3x3/ >mislabelled
qcd-gauss --seed 1 --lattice 2x1x3x1 --field wilson --format npy | LC_ALL=C sed 's/False/True /' >fortran
links 2x2x2x2 --to single -o single
field-kit extract ildg-binary-data <single | tee raw | field-kit record ildg-binary-data >bare
links 1x1x1x1 --colors 2 | qcd-wflow --time 0 --to half -o half
qcd-gauss --seed 1 --lattice 2x1x1x1 --count 2 >fermions
cat milc nersc ildg >joined

# What only other programs write.
{
    printf '\0\0\0\2\0\0\0\3\0\0\0\1\0\0\0\1\0\0\0\1'
    head -c 776 /dev/zero
} >hirep
{
    record xlf-info 'plaquette = 1 trajectory nr = 5'
    record scidac-file-xml 'free <text>'
    record grid-format '<boundary><elem>PERIODIC</elem><elem>OPEN</elem></boundary>'
    record scidac-record-xml '<usqcdInfo><plaq>1</plaq><linktr>1</linktr></usqcdInfo>'
    record etmc-propagator-format '<precision>32</precision><lx>1</lx><ly>1</ly><lz>1</lz><lt>1</lt>'
    record scidac-binary-data "$(printf %96s '')"
    record ildg-update 7
} >etmc

cd ..
# A pipe's header may claim any size. The readers must then cope with an allocation that fails.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64
exec ./fuzz-formats -max_total_time="$2" -max_len=16384 -timeout=10 -malloc_limit_mb=1000000 \
    -print_final_stats=1 "${@:3}" corpus seeds
