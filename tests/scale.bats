#!/usr/bin/env bats
# qcd-scale. Made-up ensembles have t0 = 2.7 and w0 = 1.8 on 4x6x8x10: see made-up-flow.awk.

load common

# made_up [NAME=VALUE...]
made_up() {
    awk "${@/#/-v}" -f "$BATS_TEST_DIRNAME/made-up-flow.awk"
}

# result FILTER [ARGUMENTS...]: what jq makes of the JSON report.
result() {
    qcd-scale -q --json "${@:2}" | jq -r "$1"
}

# same_report TABLE [ARGUMENTS...]: the arguments give exactly what that table does.
same_report() {
    qcd-scale -q --json "$1" >expected.json
    qcd-scale -q --json "${@:2}" | cmp - expected.json
}

rough_fields() {
    qcd-gauss --seed 1 --lattice 4x4x4x6 --field gauge "$@"
}

@test "coarse, uneven grids give the known roots" {
    need_program jq
    # The bounds are a tenth of the promised 2e-5, and that itself for steps up to 1.
    made_up noise=0 count=5 >fine.tsv
    near "$(result .t0.value fine.tsv)" 2.7 5e-6
    near "$(result .w0.value fine.tsv)" 1.8 4e-6
    near "$(result .ratio.value fine.tsv)" 0.9128709 2e-6
    made_up noise=0 count=5 step=1 >coarse.tsv
    near "$(result .t0.value coarse.tsv)" 2.7 5e-5
    near "$(result .w0.value coarse.tsv)" 1.8 4e-5
}

@test "a sliver of a last step, in a table of eight digits, does not spoil the roots" {
    need_program jq
    made_up noise=0 count=1 end=3.3 | grep -v '# end' >table.tsv
    made_up noise=0 count=1 start=3.300001 end=3.300001 | tail -n 2 >>table.tsv
    awk '!/^#/ { for (i = 2; i <= NF; i++) $i = sprintf("%.8g", $i) } 1' table.tsv >rounded.tsv
    near "$(result .w0.value rounded.tsv)" 1.8 4e-6
}

@test "the mean is taken before the root" {
    need_program jq
    # t2E = 0.1 t and 0.3 t: the mean reaches 0.3 at 1.5, while the roots' mean is 2.
    printf '%s\n' '# cfg t t2E W Q' '# field lattice=4x4x4x4 colors=3' '1 0 0 0 1' '1 4 0.4 0.4 1' \
        '2 0 0 0 -3' '2 2 0.6 0.6 -3' '# end' >table.tsv
    near "$(result .t0.value table.tsv)" 1.5 1e-12
    near "$(result .Q.value table.tsv)" -1 1e-12
    near "$(result .chi.value table.tsv)" 0.01953125 1e-12      # 5 / 256
    near "$(result .t0sq_chi.value table.tsv)" 0.0439453125 1e-12
}

@test "adaptive steps give the scales of fine fixed ones" {
    need_program jq
    rough_fields --count 2 >fields
    qcd-wflow --time 1 --table - fields >adaptive.tsv
    qcd-wflow --time 1 --step 0.005 --table - fields >fixed.tsv
    for scale in t0 w0; do
        near "$(result ".$scale.value" --ref 1 adaptive.tsv)" \
            "$(result ".$scale.value" --ref 1 fixed.tsv)" 1e-5
    done
}

@test "errors and autocorrelation times are those of the made-up series" {
    need_program jq
    # Each bound is about three standard deviations at this length.
    made_up count=8000 rho=0.8 step=1 | qcd-scale --json >slow.json
    near "$(jq .t0.tau_int slow.json)" 4.5 1.6
    near "$(jq .Q.tau_int slow.json)" 4.5 1.6
    near "$(jq .Q2.tau_int slow.json)" 2.28 0.65 # rho^2 in the place of rho
    near "$(jq .Q.error slow.json)" 0.0671 0.013 # 2 sqrt(2 tau_int / N)
    near "$(jq .t0.error slow.json)" 0.00221 0.0004 # noise f / f' = 0.0660 in the place of 2
    near "$(jq .Q2.value slow.json)" 4 0.41
    [[ $(jq -r '.warnings | join("|")' slow.json) == 'rows near t0 are 1 apart'*' or none' ]]
    made_up count=2000 step=1 >white.tsv
    near "$(result .t0.tau_int white.tsv)" 0.5 0.1
    near "$(result .Q.error white.tsv)" 0.0447 0.005
}

@test "the ratio's error allows for the correlation of t0 and w0" {
    need_program jq
    # Both follow one random number, so their relative errors subtract.
    made_up >table.tsv
    near "$(result '[.sqrt_t0, .w0, .ratio | .error / .value] | .[0] - .[1] - .[2]' table.tsv)" 0 1e-12
}

@test "errors agree with pyerrors, with gaps too, and it loads the export" {
    need_program jq
    python3 -c 'import pyerrors' 2>/dev/null || skip "python3 has no pyerrors"
    rough_fields --count 24 | qcd-wflow --time 0.5 --every 0.1 --table - --slices slices.tsv >real.tsv
    qcd-scale --ms-dat er1.ms.dat slices.tsv
    made_up count=400 rho=0.8 | awk '!/^# input/ && (/^#/ || $1 % 7 != 3)' >gaps.tsv
    python3 - >theirs <<'END'
import numpy, pyerrors
rows = numpy.loadtxt("gaps.tsv")
rows = rows[rows[:, 1] == 0]
gaps = pyerrors.Obs([rows[:, 9]], ["e"], idl=[[int(n) for n in rows[:, 0]]])
exported = pyerrors.input.openQCD.read_qtop(".", "e", 0.5, L=4)
for charge in gaps, exported:
    charge.gamma_method()
    print(charge.value, charge.dvalue, charge.e_tauint["e"])
END
    result '.Q | .value, .error, .tau_int' gaps.tsv >ours
    result '.Q | .value, .error, .tau_int' --charge-time 0.5 real.tsv >>ours
    while read -r one other; do
        near "$one" "$other" 1e-10
    done < <(tail -n 2 theirs | tr ' ' '\n' | paste ours -)
}

@test "tables may be joined or separate, in any order" {
    made_up count=12 rho=0.9 >all.tsv
    awk 'NR == 1 { header = $0; next }
        /^# (input|end)/ { if (file) print "# end" >file; if (/^# end/) exit
                           file = "cfg" ++n ".tsv"; print header >file }
        { print >file }' all.tsv
    same_report all.tsv cfg*.tsv
    cat cfg*.tsv >joined.tsv
    same_report all.tsv - <joined.tsv
}

@test "the spacing of the numbers is the unit of tau_int, and gaps are reported" {
    need_program jq
    made_up rho=0.8 >one.tsv
    made_up rho=0.8 spacing=20 >twenty.tsv
    [[ $(result .t0 one.tsv) == "$(result .t0 twenty.tsv)" ]]
    [[ $(result .cfg_spacing twenty.tsv) == 20 ]]
    grep -v -e '^41\s' -e cfg_41.su3 twenty.tsv | result '.warnings[]' | grep 'steps of 20, lacks 1;'
    awk '!/^#/ { $1 *= $1 } 1' one.tsv >uneven.tsv
    [[ $(result .t0 one.tsv) == "$(result .t0 uneven.tsv)" ]]
    result '.warnings[]' uneven.tsv | grep 'not evenly spaced'
}

@test "replicas are told by file, directory or name" {
    need_program jq
    mkdir a b
    made_up rho=0.8 name=run1n >a/flow.tsv
    made_up rho=0.8 name=run2n seed=2 count=60 >b/flow.tsv
    refused 1 'b/flow.tsv: configuration 1 .*duplicate.*a/flow.tsv.*--replicas' qcd-scale {a,b}/flow.tsv
    qcd-scale -q --json --replicas file {a,b}/flow.tsv >file.json
    [[ $(jq -c '[.replicas, .configurations]' file.json) == '[2,160]' ]]
    qcd-scale -q --json --replicas directory b/flow.tsv a/flow.tsv | cmp - file.json
    cat {a,b}/flow.tsv | qcd-scale -q --json --replicas name | cmp - file.json
    [[ $(result .configurations --replicas file --skip 10 {a,b}/flow.tsv) == 140 ]]
}

@test "no autocorrelation reaches from one replica into the next" {
    need_program jq
    # Two copies of a chain have its Gamma(k), and so at the same window half its squared error.
    made_up count=400 name=a >a.tsv
    made_up count=400 name=b >b.tsv
    local uncorrected='.Q | .tau_int / (1 + (2 * .window + 1) / N) * (1 + 1 / N)'
    near "$(result "${uncorrected//N/400}" --window-factor 1e-9 a.tsv)" \
        "$(result "${uncorrected//N/800}" --window-factor 1e-9 --replicas file a.tsv b.tsv)" 1e-12
}

@test "the thermalisation cut goes by number or by count" {
    made_up count=30 first=100 spacing=10 >all.tsv
    awk '/^# input/ { n++ } n == 0 || n > 5' all.tsv >late.tsv
    same_report late.tsv --first 150 all.tsv
    same_report late.tsv --skip 5 all.tsv
    same_report late.tsv --first 115 --skip 3 all.tsv
    refused 1 'all.tsv: .*leave none' qcd-scale --skip 30 all.tsv
}

@test "the group sets the reference value, and open boundaries the volume" {
    need_program jq
    made_up 'field=lattice=4x6x8x10 colors=2 boundary=open margin=3' >table.tsv
    near "$(result .reference table.tsv)" 0.16875 1e-15
    near "$(result '.Q2.value / .chi.value' table.tsv)" 768 1e-9
}

@test "Q is taken at t0 or at --charge-time, from Q or Q_imp" {
    need_program jq
    made_up noise=0 charge=0 drift=1 count=3 >table.tsv
    near "$(result .Q.value table.tsv)" 2.7 1e-6
    near "$(result .Q.value --charge-time 1.25 table.tsv)" 1.25 1e-12
    refused 1 'table.tsv: configuration 1 .*--charge-time 5' qcd-scale --charge-time 5 table.tsv
    made_up >table.tsv
    near "$(result '.Q2.value / 4' --improved table.tsv)" "$(result .Q2.value table.tsv)" 1e-12
    cut -f 1-10 table.tsv >plain.tsv
    refused 1 'plain.tsv: .*Q_imp.*--improved' qcd-scale --improved plain.tsv
}

@test "a physical scale gives the lattice spacing" {
    need_program jq
    made_up noise=0 >table.tsv
    near "$(result .a_fm.value --w0-fm 0.18 table.tsv)" 0.1 1e-8
    near "$(result .a_fm.error --w0-fm '0.1800(18)' table.tsv)" 0.001 1e-8
    near "$(result .a_fm.value --sqrt-t0-fm 0.15 table.tsv)" 0.09128709 1e-8
    qcd-scale -q --w0-fm '0.1800(18)' table.tsv | grep -E '^a/fm +0\.1000\(10\)'
    refused 2 'length in fm' qcd-scale --w0-fm '0.18(' table.tsv
    refused 2 'either' qcd-scale --w0-fm 0.17 --sqrt-t0-fm 0.15 table.tsv
}

@test "a flow that ends early is named, with a time that does suffice" {
    need_program jq
    made_up count=9 >long.tsv
    made_up count=1 first=10 end=2 >short.tsv
    refused 1 'short.tsv: configuration 10 \(cfg_10.su3\) ends at t = 2,.* t0 is not bracketed' \
        qcd-scale long.tsv short.tsv
    [[ ! -s refused.out && $(<refused.err) =~ --time\ ([0-9.]+) ]]
    made_up count=1 first=10 "end=${BASH_REMATCH[1]}" >short.tsv
    near "$(result .t0.value long.tsv short.tsv)" 2.7 0.1
    made_up start=3 >late.tsv
    refused 1 'late.tsv: .*starts at t = 3,.* not bracketed' qcd-scale late.tsv
}

@test "a flow past t0 but not w0 gives t0, and says what w0 needs" {
    need_program jq
    made_up noise=0 end=3 >table.tsv
    qcd-scale --json table.tsv >report.json 2>warning
    grep 'w0 is not bracketed; qcd-wflow --time' warning
    near "$(jq .t0.value report.json)" 2.7 1e-6
    [[ $(jq -c '[.w0.value, .ratio.value]' report.json) == '[null,null]' ]]
    refused 1 'w0 is not bracketed' qcd-scale --w0-fm 0.17 table.tsv
}

@test "a resumed flow is joined to its beginning" {
    need_program jq
    rough_fields -o cfg_5
    qcd-wflow --time 0.28 --step 0.02 --table first.tsv cfg_5 -o flowed
    qcd-wflow --time 0.32 --step 0.02 --table - flowed >second.tsv
    qcd-wflow --time 0.6 --step 0.02 --table - cfg_5 >whole.tsv
    for scale in t0 w0; do
        near "$(result ".$scale.value" second.tsv first.tsv)" "$(result ".$scale.value" whole.tsv)" 1e-6
    done
    made_up count=1 end=2 >first.tsv
    made_up count=1 start=2 seed=2 >other.tsv
    refused 1 'other.tsv: .*does not resume' qcd-scale first.tsv other.tsv
}

@test "duplicates are refused, and mere copies reported" {
    made_up count=3 >table.tsv
    refused 1 'table.tsv: configuration 1 .*duplicate' qcd-scale table.tsv table.tsv
    sed 6p table.tsv >row.tsv
    refused 1 'row.tsv: line 7: .*duplicated' qcd-scale row.tsv
    rough_fields -o cfg_5
    cp cfg_5 cfg_6
    qcd-wflow --time 0.5 --table - cfg_5 cfg_5 >twice.tsv
    refused 1 'twice.tsv: .*cfg_5.*duplicate' qcd-scale twice.tsv
    qcd-wflow --time 0.5 --table - cfg_5 cfg_6 | qcd-scale 2>warnings
    grep 'configuration 6 has exactly the measurements of' warnings
}

@test "a table is refused wherever it is cut, also before another" {
    made_up count=2 step=2 >table.tsv
    made_up count=2 step=2 first=3 >next.tsv
    for ((bytes = 0; bytes < $(wc -c <table.tsv) - 1; bytes += 37)); do
        head -c "$bytes" table.tsv >cut.tsv
        refused 1 'cut.tsv: ' qcd-scale next.tsv cut.tsv
    done
    head -n -1 table.tsv >cut.tsv
    refused 1 'cut.tsv: cut short' qcd-scale cut.tsv
    cat cut.tsv next.tsv >joined.tsv
    refused 1 'joined.tsv: line .*cut short' qcd-scale joined.tsv
    { rough_fields && echo damage; } | qcd-wflow --time 0.5 --table - >failed.tsv 2>/dev/null || true
    refused 1 'standard input: .*failed' qcd-scale <failed.tsv
}

@test "mixed ensembles, anisotropy and other files are refused" {
    made_up count=2 >first.tsv
    for other in 'lattice=4x6x8x12 colors=3' 'lattice=4x6x8x10 colors=2' \
        'lattice=4x6x8x10 colors=3 action=zeuthen' 'lattice=4x6x8x10 colors=3 c1=-0.1' \
        'lattice=4x6x8x10 colors=3 boundary=open margin=2'; do
        made_up count=2 first=3 "field=$other" >second.tsv
        refused 1 'second.tsv: line 3: mixed.*cfg_3.su3.*first.tsv' qcd-scale first.tsv second.tsv
    done
    rough_fields -o field
    qcd-wflow --time 0.1 --anisotropy 2 --table - field >anisotropic.tsv
    refused 1 'anisotropic.tsv: .*anisotropy 2' qcd-scale anisotropic.tsv
    refused 1 'field: .*not plain text' qcd-scale field
    refused 1 'absent: cannot open' qcd-scale absent
}

@test "frozen topology and short ensembles are reported" {
    need_program jq
    made_up charge=0.05 >frozen.tsv
    qcd-scale frozen.tsv 2>warnings
    grep 'topology is frozen' warnings
    made_up count=200 rho=0.97 | result '.warnings[]' | grep 'too short'
    made_up count=1 >one.tsv
    [[ $(result '[.t0.error, (.warnings | length)] | tostring' one.tsv) == '[null,1]' ]]
}

@test "tables from an editor or a spreadsheet give the same result" {
    made_up count=4 first=1000 >table.tsv
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/\t/,/g; s/$/,,/' 's/\t/   /g' '1s/^# //' \
        's/\t/;/g; /^#/!s/\./,/g' '/^#/!s/\./,/g' '/^#/!s/\./,/g; s/\t/","/g; s/.*/"&"/' \
        '1s/^/Run of May\n\n/' '/^#/!s/\t-/\t\xe2\x88\x92/g' 's/^[0-9]\+/&.0/' \
        's/^\([^\t]*\)\t\([^\t]*\)/\2\t\1/'; do
        sed "$edit" table.tsv >edited.tsv
        same_report table.tsv edited.tsv
    done
}

@test "damaged cells are refused with their line" {
    made_up count=2 first=1000 >table.tsv
    for edit in '5s/\t[^\t]*/\tnan/' '5s/\t[^\t]*/\t/' '5s/\t[^\t]*/\t#REF!/' '5s/^1/1,/' \
        '5s/^1/1./' '5s/\t[^\t]*/\t1e300/'; do
        sed "$edit" table.tsv >edited.tsv
        refused 1 'edited.tsv: line 5: ' qcd-scale edited.tsv
    done
    grep -v '# field' table.tsv >edited.tsv
    refused 1 "no '# field' line" qcd-scale edited.tsv
}

@test "the plot marks the results, and names stay text in it and in JSON" {
    need_program jq
    made_up end=3 'name=<b>&"\\n' >table.tsv
    result '.warnings[0]' --plot plot.svg table.tsv | grep -F '(<b>&"\n1.su3)'
    grep -F '(&lt;b&gt;&amp;&quot;\n1.su3)' plot.svg
    grep -F "t₀/a² = $(qcd-scale -q table.tsv | awk '$1 == "t0/a^2" { print $2 }')" plot.svg
    qcd-scale -q --plot - table.tsv | cmp - plot.svg
    made_up count=1 | qcd-scale -q --plot one.svg
    run ! grep -wE 'nan|inf' plot.svg one.svg
    need_program xmllint
    xmllint --noout plot.svg one.svg
}

@test "a plot replaces no table or field, and appears only on success" {
    made_up count=2 >a.tsv
    made_up count=2 first=3 >b.tsv
    rough_fields -o field
    cksum a.tsv b.tsv field >before
    refused 2 'a.tsv is a flow table' qcd-scale --plot ./*.tsv
    refused 2 'b.tsv is an input' qcd-scale --plot ./b.tsv b.tsv
    refused 1 'field: holds binary data' qcd-scale --plot field a.tsv
    refused 2 'standard output' qcd-scale --json --plot - a.tsv
    cksum a.tsv b.tsv field | cmp - before
    refused 1 'not bracketed' qcd-scale --ref 9 --plot plot.svg a.tsv
    [[ -z $(find . -name '*plot*') ]]
}

@test "the export has openQCD's layout" {
    rough_fields --count 2 >fields
    qcd-wflow --time 0.25 --every 0.1 --slices - fields >slices.tsv
    qcd-scale --ms-dat r1.ms.dat slices.tsv 2>notes
    grep 'ends at t = 0.2,' notes
    qcd-scale -q --ms-dat r1.ms.dat slices.tsv
    local array=$((3 * 6 * 8)) second=$((20 + 4 + 3 * 3 * 6 * 8))
    [[ $(wc -c <r1.ms.dat) == $((second + 4 + 3 * array)) ]]
    [[ $(od -An --endian=little -td4 -N12 r1.ms.dat | xargs) == '1 2 6' ]]
    [[ $(od -An --endian=little -td4 -j "$second" -N4 r1.ms.dat | xargs) == 1 ]]
    double_at() { od -An --endian=little -tf8 -j "$1" -N8 r1.ms.dat | xargs; }
    near "$(double_at 12)" 0.1 0
    for k in 0 1 2; do
        near "$(double_at $((second + 4 + k * array + (2 * 6 + 4) * 8)))" \
            "$(awk -v k="$k" '$1 == 1 && $2 == 0.2 && $3 == 4 { print $(4 + k) }' slices.tsv)" 0
    done
}

@test "the export refuses uneven grids, missing slices and the wrong table" {
    rough_fields -o field
    qcd-wflow --time 0.5 --slices slices.tsv --table - field >table.tsv
    refused 1 'slices.tsv: .*--every' qcd-scale --ms-dat r1.ms.dat slices.tsv
    refused 1 'table.tsv: .*--slices' qcd-scale --ms-dat r1.ms.dat table.tsv
    refused 1 'slices.tsv: .*--table' qcd-scale slices.tsv
    qcd-wflow --time 0.2 --every 0.1 --slices - field >slices.tsv
    sed 12d slices.tsv >gap.tsv
    refused 1 'gap.tsv: .*slices 0 to 5.*t = 0.1' qcd-scale --ms-dat r1.ms.dat gap.tsv
    refused 1 'field: holds binary data' qcd-scale --ms-dat field slices.tsv
    refused 2 'only exports' qcd-scale --ms-dat r1.ms.dat --json slices.tsv
    [[ ! -e r1.ms.dat ]]
}

@test "scale: it doubts rows that are far apart, and names a wrong kind of file" {
    [[ $(made_up count=200 step=2 | result '.warnings[0]') == 'rows near t0'* ]]
    [[ $(made_up count=200 step=0.5 | result '.warnings | length') == 0 ]]
    rough_fields >links
    refused 1 'perhaps a field' qcd-scale links
    refused 2 'writes SVG' qcd-scale --plot scale.png links
}
