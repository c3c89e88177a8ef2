#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# cputrack's options and eventspec grammar, against a fixture: the sysfs of an Intel PMU.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly NO_PID=2147483647

export KT_EVENT_ROOT=$PWD/root
pmu=$KT_EVENT_ROOT/sys/bus/event_source/devices/cpu
mkdir -p "$pmu/format" "$KT_EVENT_ROOT/proc"
printf 'vendor_id\t: GenuineIntel\n' >"$KT_EVENT_ROOT/proc/cpuinfo"
echo 4 >"$pmu/type"
for field in event:0-7 umask:8-15 edge:18 any:21 inv:23 cmask:24-31; do
	echo "config:${field#*:}" >"$pmu/format/${field%:*}"
done

# means SPEC COUNTER...: each as "pic type config modes".
means() {
	local IFS=$'\n'

	exits 1 cputrack -D -c "$1" -p "$NO_PID"
	is "$(sed -En 's/.*debug: (.*): type (.*) config (.*) \(.*/\1 \2 \3/p' <<<"$err")" "${*:2}"
}

# bad_usage REGEX ARG...
bad_usage() {
	exits 2 cputrack "${@:2}"
	has "$err" "^cputrack: [^"$'\n'"]*$"
	has "$err" "$1"
	is "$out" ""
}

# bad_spec SPEC REGEX
bad_spec() {
	bad_usage "$2" -c "$1" -p "$NO_PID"
}

counters_are_numbered() {
	means page-faults,task-clock, 'pic0 1 0x2 user' 'pic1 1 0x1 user'
	means pic3=cycles,pic1=page-faults,instructions \
		'pic1 1 0x2 user' 'pic3 0 0x0 user' 'pic4 0 0x1 user'
}

solaris_names_are_known() {
	means pic0=Cycle_cnt,pic1=Instr_cnt 'pic0 0 0x0 user' 'pic1 0 0x1 user'
	means EC_ref,EC_hit 'pic0 0 0x2 user' 'pic1 0 0x2 user' 'pic1 0 0x3 user'
}

modes() {
	means inst_retired,inst_retired,nouser1,sys1 'pic0 0 0x1 user' 'pic1 0 0x1 sys'
	means sys=0,cycles,instructions 'pic0 0 0x0 user sys' 'pic1 0 0x1 user sys'
	means cycles:k,cycles:uk 'pic0 0 0x0 sys' 'pic1 0 0x0 user sys'
	means cpu/event=1/k,cpu/event=2/uk,0x3:k \
		'pic0 4 0x1 sys' 'pic1 4 0x2 user sys' 'pic2 4 0x3 sys'
}

raw_codes_and_attributes_in_three_bases() {
	means 0x2e,056,46,umask0=0x41,umask1=0101,emask2=65 \
		'pic0 4 0x412e user' 'pic1 4 0x412e user' 'pic2 4 0x412e user'
	means edge,0xc0,0xc4,inv1,cmask1=2,anythr0 'pic0 4 0x2400c0 user' 'pic1 4 0x28400c4 user'
	means cpu/event=0x2e,umask=0x4f/,cycles 'pic0 4 0x4f2e user' 'pic1 0 0x0 user'
}

malformed_specs() {
	bad_spec '' 'names no event'
	bad_spec sys 'names no event'
	bad_spec cycles,,instructions 'missing before a comma'
	bad_spec page-fault 'page-faults'
	bad_spec pic0=cycles,pic0=instructions 'pic0 is given two events'
	bad_spec pic0= 'pic0= needs an event'
	bad_spec pic=cycles 'lacks a counter number'
	bad_spec pic99999999999999999999=cycles 'too many counters'
	bad_spec "$(printf 'faults,%.0s' {0..32})" 'too many counters'
	bad_spec 0 'raw event 0'
	bad_spec cycles,sys1 'pic1, which has no event'
	bad_spec cycles,nouser 'nothing to count: add sys0'
	bad_spec 0x2e,umask= "umask needs .* value, not ''"
	bad_spec 0x2e,umask=08 "not '08'"
	bad_spec 0x2e,umask=256 umask
	bad_spec 0x2e,colour=1 colour
	bad_spec cycles,umask=1 'generic event'
}

bad_options() {
	bad_usage 'give events with -c' true
	bad_usage 'give a command or -p' -c faults
	bad_usage 'not both' -c faults -p "$NO_PID" true
	bad_usage 'only once' -c faults -p "$NO_PID" -p "$NO_PID"
	bad_usage "process ID, not '0'" -c faults -p 0
	bad_usage "unknown option '-x'" -vx
	bad_usage "unknown option '-x'" --tid -xv
	bad_usage "unknown option '--colour'" --colour
	bad_usage '-c needs an argument' -c
	bad_usage "-N needs .* not '-1'" -N -1
	bad_usage "-T needs .* not '-1'" -T -1
	bad_usage "-T needs .* not 'nan'" -T nan
	bad_usage "-T needs .* not '1s'" -T 1s
}

only_its_own_output_is_replaced() {
	local start

	printf '#!/bin/sh\n' >bench
	chmod +x bench
	exits 1 cputrack -c page-faults -o bench ./bench
	has "$err" "bench, which is not cputrack's output"
	is "$(<bench)" '#!/bin/sh'
	for start in '   time lwp      event' '   time    pid lwp      event' '  0.010   1       tick'; do
		echo "$start 1" >rows
		exits 1 cputrack -c page-faults -o rows -p "$NO_PID"
		not has "$err" 'will not replace'
	done
}

help_and_manual_have_every_option() {
	local manual option

	manual=$(sed -n '/^\.TP/{n;s/\\//g;p}' "$KT_SRC/docs/man/cputrack.1")
	exits 0 cputrack -h
	has "$out" 'interface: cpu.*Attributes.*umask'
	for option in -{c,D,e,f,h,n,N,o,p,t,T,v} --tid --version; do
		has "$out" $'\n'"  $option "
		has "$manual" "\.B[IR]? $option"
	done
	is "$(cputrack --version)" "cputrack $(<"$KT_SRC/VERSION")"
}

tap_case counters_are_numbered
tap_case solaris_names_are_known
tap_case modes
tap_case raw_codes_and_attributes_in_three_bases
tap_case malformed_specs
tap_case bad_options
tap_case only_its_own_output_is_replaced
tap_case help_and_manual_have_every_option
tap_done
