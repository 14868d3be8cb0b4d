#!/usr/bin/env bats
# Which files an output may replace, and what the new file is like.

load common
load files

# chain SEED [OPTIONS]: an original.
chain() {
    qcd-heatbath --beta 5 --lattice 2x2x2x2 --thermalise 1 --separation 1 --threads 1 --seed "$@"
}

# Would take days.
endless_flow() {
    timeout 20 qcd-wflow --time 1e7 --step 0.01 --threads 1 "$@"
}

@test "-o replaces an original only with --overwrite" {
    chain 1 -o c
    chain 2 --to single -o generated
    qcd-convert-prec --to half generated -o converted
    convert milc generated -o milc
    { ildg_format 2x2x2x2 && bare_payload c; } >foreign
    bare_payload c >bare
    head -c 5000 generated >damaged
    cat <(qcd-wflow --time 0 c) generated >second
    qcd-reunit generated -o reunitarised
    for file in generated converted reunitarised milc foreign bare damaged second; do
        cp $file kept
        refused 2 "$file holds an original.*--overwrite" endless_flow c -o $file
        cmp $file kept
        qcd-reunit c -o $file --overwrite
    done
}

@test "-o replaces what was computed, text, and what the same command made" {
    chain 1 -o c
    qcd-wflow --time 0 c -o computed
    head -c 5000 computed >damaged
    echo text >text
    touch empty
    for file in computed damaged text empty; do qcd-wflow --time 0 c c -o $file; done
    for _ in 1 2; do
        convert nersc c -o converted
        qcd-reunit converted -o reunitarised
        qcd-convert-prec --to single -o piped < <(cat c)
        qcd-density --of charge --format npy c -o q.npy
    done
    refused 2 'holds an original' convert nersc c c -o converted
}

@test "-o replaces binary data that it does not know only with --overwrite" {
    chain 1 -o c
    gzip <c >zipped
    tar -cf archive c
    payload c | tr '\0' '\1' >raw
    cp c magic && flip_bit magic 0
    { convert nersc c | sed '1s/BEGIN/BEGUN/'; } >header
    for file in zipped archive raw magic header; do
        cp $file kept
        refused 2 "$file holds binary data.*--overwrite" qcd-wflow --time 0 c -o $file
        refused 1 "$file: holds binary data" qcd-wflow --time 0 c --table $file
        cmp $file kept
        qcd-wflow --time 0 c -o $file --overwrite
    done
}

@test "qcd-heatbath replaces only configurations that it generates again" {
    for _ in 1 2; do
        chain 1 --count 2 -o c
        chain 1 --format nersc --to single -o other
        qcd-heatbath --start c --separation 1 -o next
    done
    cat c next >kept
    local change
    for change in '--seed 2' '--seed random' '--beta 5.5' '--count 1' '--thermalise 2' '--separation 2' '--start hot'; do
        # shellcheck disable=SC2086
        refused 2 'c holds an original' chain 1 --count 2 $change -o c
    done
    refused 2 'c holds an original' qcd-heatbath --start c -o c
    refused 2 'c holds an original' qcd-heatbath --start next -o c
    refused 2 'next holds an original' qcd-heatbath --start c --separation 1 --seed 2 -o next
    cat c next | cmp - kept
    chain 1 --count 3 -o c
}

@test "-o on an input spares an original only if all its fields are written back" {
    chain 1 --count 2 -o c
    chain 2 -o other
    convert scidac c | tee x >kept
    refused 2 'x holds an original' qcd-density --of charge x -o x
    refused 2 'x holds an original' qcd-slice --index 0 x -o x
    refused 2 'x holds an original' qcd-wflow --time 0 other x -o x
    refused 2 'x holds an original' qcd-update --momentum x --step 1 c -o x
    refused 2 'x holds an original' qcd-heatbath --start x -o x
    # shellcheck disable=SC2094
    qcd-heatbath --start x 2>errors >>x || qcd-reunit --out-dir . x 2>>errors || true
    [[ $(grep -c 'the input' errors) == 2 && $(<errors) != *' -o '* ]]
    cmp x kept
    qcd-gauss --seed 1 --like c --field momentum --count 2 -o p
    local command
    for command in 'smear --method stout' 'gaugefix --gauge random --seed 1' 'update --momentum p --step 1'; do
        cp kept x
        # shellcheck disable=SC2086
        qcd-$command x -o x
        [[ $(json .kind x | xargs) == 'su3 gauge su3 gauge' ]]
    done
}

@test "--transform replaces no links, and never an input" {
    gauge 2x2x2x2 | tee a b >kept
    refused 2 'a is an input' qcd-gaugefix --gauge coulomb a --transform a -o out --overwrite
    refused 2 'a holds links.*--overwrite' qcd-gaugefix --gauge coulomb --transform a b -o out
    cmp a kept
}

@test "a glob after -o does not replace the first of its files" {
    chain 1 --count 2 --out-dir d
    cp -r d kept
    refused 2 'cfg_000001.ildg holds an original' qcd-reunit -o d/*.ildg
    refused 2 'holds an original' qcd-gauss --seed 1 --like d/cfg_000001.ildg -o d/cfg_000001.ildg
    diff -r d kept
    for file in d/*; do qcd-reunit "$file" -o "$file"; done
    convert nersc --out-dir converted d/*
    cat d/* converted/* >before
    refused 2 'holds an original' qcd-wflow --time 0.1 -o d/*
    refused 2 'holds an original' qcd-reunit -o d/*
    refused 2 'holds an original' convert ildg -o converted/*
    cat d/* converted/* | cmp - before
}

@test "-o on an input keeps its format and its rows" {
    chain 1 --to single -o c
    local form before
    for form in ildg 'ildg --rows 2' scidac nersc 'nersc --rows 2' milc openqcd; do
        # shellcheck disable=SC2086
        convert $form c >x
        before=$(json '.format, .rows, .precision, .checksum' x)
        qcd-reunit x -o x
        # shellcheck disable=SC2094
        qcd-wflow -q --time 0.1 -o x <x
        [[ $(json '.format, .rows, .precision, .checksum' x) == "$before" && $(fact plaquette x) != "$(fact plaquette c)" ]]
    done
    refused 2 'x would keep its format.*openqcd cannot hold single.*add --format ildg' qcd-convert-prec --to single x -o x
    qcd-reunit --format nersc x -o x
    [[ $(fact format x) == NERSC ]]
    qcd-gauss --seed 1 --like c | tee f1 f2 | qcd-oprod -o sum
    qcd-oprod --add sum -o sum f1 f2
}

@test "messages blame no --format that was not given" {
    chain 1 --to single --format milc -o x
    refused 1 '[-]-rows is for gauge links' qcd-density --of charge --rows 2 x
    refused 0 'is written without its flow time, 0.1, since the format milc' qcd-wflow --time 0.1 x -o x
}

@test "-o on an input whose format we do not write is refused" {
    chain 1 --colors 2 --format su2hmc | tee x >kept
    local command=(qcd-reunit --lattice 2x2x2x2 x -o x)
    refused 2 'its own format.*--format' "${command[@]}" --input-format su2hmc-2021
    cmp x kept
    "${command[@]}"
    [[ $(fact format --lattice 2x2x2x2 x) == su2hmc ]]
    need_data
    for file in tmlqcd.propagator.lime su2hmc.fortran.config; do
        cat "$DATA/$file" >x
        refused 2 'its own format' qcd-convert-prec --to double --lattice 8x8x8x16 x -o x
    done
}

@test "--out-dir replaces nothing without --overwrite, so a rerun does what is missing" {
    chain 1 --count 3 --out-dir a
    chain 2 --out-dir b
    cp b/cfg_000001.ildg kept
    refused 2 'cfg_000001.ildg exists.*--overwrite.*--table' endless_flow --table t --out-dir b a/*
    refused 1 'cfg_000001.ildg exists.*--overwrite' endless_flow --out-dir b a/cfg_000001.ildg
    run -1 qcd-wflow --time 0.1 --out-dir b a/*
    [[ $output == *'1 of 3 inputs failed'* && $(fact 'flow time' b/cfg_000003.ildg) == 0.1 && ! -e t ]]
    cmp b/cfg_000001.ildg kept
    qcd-wflow --time 0.2 --table t --overwrite --out-dir b a/*
    [[ $(json .flow_time b/* | xargs) == '0.2 0.2 0.2' ]]
    chain 3 --out-dir b --overwrite
}

@test "a rerun of qcd-update pairs the remaining links with their own momenta" {
    chain 1 --count 3 --out-dir a
    qcd-gauss --seed 1 --lattice 2x2x2x2 --field momentum --count 3 -o p
    qcd-update --momentum p --step 0.1 --out-dir b a/*
    mv b/cfg_000003.ildg kept
    run -1 qcd-update --momentum p --step 0.1 --out-dir b a/*
    cmp b/cfg_000003.ildg kept
}

# while_stalled ACTION COMMAND...: runs the command on the FIFO in/c, and the action once it is
# writing into out. Leaves the command's errors and returns its status.
while_stalled() {
    mkdir in
    mkfifo in/c
    "${@:2}" in/c 2>errors 3>&- &
    local job=$! feed
    exec {feed}>in/c
    gauge 2x2x2x2 >&"$feed"
    timeout 10 sh -c 'until [ -e out/.c.* ]; do sleep 0.01; done'
    $1
    exec {feed}>&-
    wait "$job"
}

take_the_name() {
    chain 1 | tee out/c >kept
}

@test "of two jobs that race for a name in --out-dir, the later fails" {
    run -1 while_stalled take_the_name qcd-reunit --out-dir out
    grep -q 'out/c exists' errors
    cmp out/c kept
    [[ $(ls -A out) == c ]]
}

@test "a table never takes a field's place, even one that comes later" {
    chain 1 -o c
    refused 2 'two outputs' qcd-wflow --time 0 --table new/c --out-dir new c
    refused 2 'two outputs' qcd-wflow --time 0 --table x -o ./x c
    refused 1 'not replaced' qcd-wflow --time 0 --overwrite --table c -o x c
    mkdir out
    run -1 while_stalled take_the_name qcd-wflow --time 0 --table out/c -o /dev/null
    cmp out/c kept
}

@test "the name of a descriptor is written to, and the file behind it stays" {
    chain 1 -o c
    ln -s /dev/stderr link
    for name in /dev/stderr /dev/fd/2 /dev/fd/5 /proc/self/fd/5 link; do
        echo earlier >job.log
        # shellcheck disable=SC2261
        qcd-wflow --time 0 --table $name c -o out 2>>job.log 5>&2
        [[ $(head -n 1 job.log) == earlier && $(tail -n 1 job.log) == '# end' ]]
    done
    cp c two
    qcd-reunit c -o /dev/fd/5 5>>two
    [[ $(json .checksum two | xargs) == 'good good' ]]
    # shellcheck disable=SC2094
    refused 2 'is the input' qcd-reunit c -o /dev/fd/5 5>>c
    refused 1 'Bad file descriptor' qcd-reunit c -o /dev/fd/77
}

@test "an output that cannot be written is refused before the work" {
    chain 1 -o c
    refused 1 'absent/x: cannot create' endless_flow c -o absent/x
    refused 1 'absent/t: cannot create' endless_flow c --table absent/t
    refused 1 'c: cannot create files in it' endless_flow <(cat c) --out-dir c
    refused 1 'cannot write' endless_flow c -o /dev/fd/5 5</dev/null
    TMPDIR=absent refused 1 'TMPDIR' endless_flow c --format nersc
    refused 1 'cannot create files in it' timeout 20 qcd-heatbath --beta 5 --lattice 2x2x2x2 --seed 1 \
        --thermalise 900000000 --out-dir /proc
}

need_acls() {
    need_program setfacl
    mkdir d
    setfacl -d -m u:1234:rw,g::-,o::- d || skip "this file system has no ACLs"
}

@test "a new file gets what > would give it" {
    (umask 027 && chain 1 -o c)
    [[ $(stat -c %a c) == 640 ]]
    need_acls
    qcd-wflow --time 0 --table d/table --out-dir d c
    qcd-reunit c -o d/made >d/redirected
    for file in table c made; do diff <(getfacl -c d/$file) <(getfacl -c d/redirected); done
}

@test "a replaced file keeps its ACL and attributes, and gains none from its folder" {
    need_acls
    need_program setfattr
    chain 1 | tee d/listed >d/plain
    setfacl --set u::rw,u:4321:rw,g::-,o::- d/listed
    setfattr -n user.origin -v tape d/listed || skip "this file system has no user attributes"
    setfacl -b d/plain
    chmod 640 d/plain
    getfacl d/* >before
    for file in d/*; do qcd-reunit "$file" -o "$file"; done
    getfacl d/* | diff - before
    [[ $(getfattr --only-values -n user.origin d/listed) == tape ]]
}

@test "a file whose group cannot be kept does not open to the new group" {
    need_program setpriv
    local unprivileged=(setpriv --bounding-set -chown --inh-caps -chown)
    chain 1 -o c
    chmod 664 c
    chgrp 4321 c && "${unprivileged[@]}" true || skip "needs root, to make a file of another group"
    "${unprivileged[@]}" qcd-reunit c -o c 2>errors
    [[ $(stat -c %a c) == 644 && $(<errors) == *"cannot keep the file's group"* ]]
}
