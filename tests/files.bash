# What the suites on files and streams share, besides common.bash.

# convert FORMAT [OPTIONS AND INPUTS]
convert() {
    qcd-convert-format --format "$@"
}

# record TYPE TEXT
record() {
    printf %s "$2" | field-kit record "$1"
}

# integer_bytes BYTES VALUE: big-endian.
integer_bytes() {
    local i
    for ((i = $1 - 1; i >= 0; i--)); do printf '%b' "\\0$(printf %o $(($2 >> 8 * i & 255)))"; done
}

# record_header TYPE LENGTH: for records that are too large to hold, or are cut.
record_header() {
    record "$1" '' | head -c 8
    integer_bytes 8 "$2"
    record "$1" '' | tail -c 128
}

# ildg_format XxYxZxT [TAGS]: the tags come first, and so override those that follow.
ildg_format() {
    local x y z t
    IFS=x read -r x y z t <<<"$1"
    record ildg-format "<ildgFormat>${2-}<field>su3gauge</field><precision>64</precision>
        <lx>$x</lx><ly>$y</ly><lz>$z</lz><lt>$t</lt></ildgFormat>"
}

# payload [FILE]: the bytes of the first ILDG payload.
payload() {
    { field-kit extract ildg-binary-data && cat >/dev/null; } <"${1:-/dev/stdin}"
}

# bare_payload FILE: that record alone.
bare_payload() {
    payload "$1" | field-kit record ildg-binary-data
}

# replace_text FILE OLD NEW: on standard output.
replace_text() {
    LC_ALL=C sed "s|$2|$3|" "$1"
}

# json FILTER [OPTIONS AND INPUTS]
json() {
    qcd-info --json "${@:2}" | jq -r "$1"
}

# open_links: unit links on 2x4x2x6, with zero time links on the last slice.
open_links() {
    awk 'BEGIN { for (link = 0; link < 384; link++) for (k = 0; k < 18; k++)
        print (k % 8 == 0 && !(link >= 320 && link % 4 == 3)) }' | field-kit ildg 2x4x2x6 3
}

# capped COMMAND...: with 1 GB of address space and 5 seconds.
capped() {
    (ulimit -v 1000000 && exec timeout 5 "$@" --threads 1)
}

# su4_of CORNER: the SU(3) links of 3x4x2x5 on standard input, within 4 x 4 matrices.
su4_of() {
    field-kit dump | awk -v corner="$1" '{ print } NR % 6 == 0 { print 0, 0 } NR % 18 == 0 { print "0 0 0 0 0 0", corner, 0 }' |
        field-kit ildg 3x4x2x5 4
}
