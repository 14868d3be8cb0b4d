# What every suite loads. Each test runs in an empty directory, with the tools on PATH.
#
# QCD_BUILD names the build directory. QCD_DATA names a directory of other programs' files, with
# their known values in MANIFEST.tsv; tests that need it skip where it is absent.
# shellcheck disable=SC2154  # Bats sets status, output and stderr

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD=${QCD_BUILD:-$ROOT/build}
DATA=${QCD_DATA:-$ROOT/../shared/data}
PATH=$BUILD/bin:$BUILD/helpers:$BUILD/checks:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    set -o pipefail
}

need_data() {
    [[ -f $DATA/MANIFEST.tsv ]] || skip "no sample files: set QCD_DATA"
}

have_gpu() {
    if [[ ! -f $BATS_RUN_TMPDIR/gpu ]]; then
        local found=yes
        qcd-gauss --device gpu --seed 0 --lattice 1x1x1x1 &>/dev/null || found=no
        echo "$found" >"$BATS_RUN_TMPDIR/gpu"
    fi
    [[ $(<"$BATS_RUN_TMPDIR/gpu") == yes ]]
}

need_gpu() {
    have_gpu || skip "no GPU"
}

have_group() {
    [[ $(qcd-info --version) =~ Colours:[0-9\ ]*$1 ]]
}

need_group() {
    have_group "$1" || skip "built without SU($1)"
}

need_program() {
    command -v "$1" >/dev/null || skip "$1 is not on PATH"
}

# Sanitizers reserve terabytes of address space, and add to the memory in use.
need_plain_build() {
    ! grep -q fsanitize "$BUILD/flags" || skip "measures memory, which sanitizers change"
}

# The instruction sets that this CPU has.
instruction_sets() {
    local set
    for set in portable avx2 avx512; do
        if QCD_SIMD=$set qcd-info --version &>/dev/null; then echo "$set"; fi
    done
}

# gauge LATTICE [OPTIONS]: a moderately rough field.
gauge() {
    qcd-gauss --seed 7 --field gauge --width 0.3 --lattice "$@"
}

# near A B TOLERANCE: fails, saying so, unless both are numbers and |A - B| <= TOLERANCE.
near() {
    local number='^[-+]?[0-9.]+(e[-+]?[0-9]+)?$'
    [[ $1 =~ $number && $2 =~ $number ]] &&
        awk -v a="$1" -v b="$2" -v tol="$3" 'BEGIN { exit !(a - b <= tol && b - a <= tol) }' &&
        return
    echo "'$1' is not within $3 of '$2'" >&2
    return 1
}

# same_fields A B TOLERANCE
same_fields() {
    near "$(field-kit diff "$2" <"$1")" 0 "$3"
}

# fact KEY [INPUT...]: one value from qcd-info's report on the first field.
fact() {
    qcd-info --full "${@:2}" | awk -v key="$1" '
        !found && substr($0, 1, 20) == sprintf("%-20s", key) { print substr($0, 21); found = 1 }'
}

# cell TABLE TIME COLUMN: a value from a flow table.
cell() {
    awk -F '\t' -v t="$2" -v name="$3" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name || $i == "# " name) column = i }
        !/^#/ && $2 == t && column { print $column }' "$1"
}

# refused STATUS PATTERN COMMAND...: it ends with that status and one line that matches PATTERN.
refused() {
    local status=0 message
    "${@:3}" >refused.out 2>refused.err || status=$?
    message=$(<refused.err)
    [[ $status == "$1" && $message =~ $2 && $message != *$'\n'* ]] && return
    echo "wanted status $1 and '$2', got $status and: $message" >&2
    return 1
}

# After `refused`: not a byte of a field came out.
wrote_only_failure() {
    cmp refused.out - <<<'FAILED: this stream is incomplete'
}

# flip_bit FILE OFFSET
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# payload_offset FILE: where the first payload starts.
payload_offset() {
    field-kit list <"$1" |
        awk '$2 ~ /-data$/ && !done { print at + 144; done = 1 } { at += 144 + int(($3 + 7) / 8) * 8 }'
}

# peak_kb COMMAND...: its largest resident memory. Its output is discarded.
peak_kb() {
    peak-memory "$@" 2>&1 >/dev/null | tail -n 1
}
