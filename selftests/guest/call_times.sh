#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Net and self times against known delays, against the same calls with less traced, and against
# ftrace's function_graph. A nanosecond is one instruction here, so nothing is noisy.
#
# kt-vm: --icount
# kt-kernels: !(6.1|*-rt|*-debug)
# kt-full-only: !(6.12)
# kt-once: !(*-arm64) *-arm64
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly TRACING=/sys/kernel/tracing

# near GOT WANTED PERCENT [SLACK]
near() {
	local off=$(($1 > $2 ? $1 - $2 : $2 - $1))

	((off * 100 <= $2 * $3 + ${4-0} * 100)) || { echo "$1 is not within $3% of $2"; return 1; }
}

delays() {
	echo "delays us=100 calls=$1" >/dev/kttest
}

net_and_self_times_are_the_known_delays() {
	local -A net self
	local name net_ns self_ns

	ktracer -f --returns 'kttest_delay_*' -b
	delays 250
	ktracer -h
	ktracedump --top --format csv >top.csv
	while IFS=, read -r name net_ns self_ns; do
		net[$name]=$net_ns self[$name]=$self_ns
	done < <(awk -F, 'sub(/^kttest_delay_/, "", $10) {
		print $10 "," $(NF - 2) "," $(NF - 1) }' top.csv)
	near "${self[root]}" 100000 2
	near "${net[spin]}" 200000 2
	near "${net[recurse]}" 300000 2
	near "${net[root]}" $((600000 + net[busy])) 2
	near $((self[busy] + self[tiny1] + self[tiny2] + self[tiny3] + self[tiny4])) "${net[busy]}" 1
}

# Its last opens are all alike, and need no disk.
cat >workload <<'END'
echo 'delays calls=250' >/dev/kttest
for _ in {1..20}; do : <workload; done
END

# trace_roots OPTION FILE: gives the least times of the roots' last calls, which interrupts spared.
trace_roots() {
	ktracer -f "$1" kttest_delay_busy,do_sys_openat2 -o roots.kt -- bash workload
	ktracedump --format csv -f Type::return -f 'Function::_busy$|^do_sys_openat2$' \
		-j0 -J Function,DurNSec,NetNSec roots.kt >roots.csv
	{ grep busy roots.csv; tail -n 10 roots.csv | sort -t, -k3n | sed -n 1p; } | tr , ' ' >"$2"
}

net_time_with_everything_traced_is_the_time_with_nothing() {
	local name alone duration net

	trace_roots --returns alone
	trace_roots --graph whole
	is "$(cat alone whole | wc -l)" 4
	while read -r name alone _ _ duration net; do
		echo "$name: $alone alone; $duration with all beneath it traced, $net net" >>figures
		((duration > alone * 2))
		near "$net" "$alone" 15
	done < <(paste alone whole)
}

# Both give a line for each call that has ended: its depth, its name and its nanoseconds.
ftrace_calls() {
	awk -F'|' '/^#/ || NF < 2 { next }
		{ match($2, /[^ ]/); depth = (RSTART - 3) / 2; call = substr($2, RSTART) }
		call !~ /^}/ { name[depth] = call; sub(/[ (].*/, "", name[depth]) }
		match($1, /[0-9.]+ us/) {
			printf "%d %s %.0f\n", depth, name[depth], substr($1, RSTART) * 1000
		}
	' "$TRACING"/trace
}

ktracer_calls() {
	ktracedump --tree --root kttest_delay_root --format csv |
		awk -F, '$8 == "return" { print $7, $9, $13 }'
}

nesting_and_times_are_function_graphs() {
	local ours theirs

	ktracer -f --returns 'kttest_delay_*' -b
	delays 1
	ktracer -h
	ktracer_calls >ktracer.txt
	ktracer -f
	echo 'kttest_delay_*' >"$TRACING"/set_ftrace_filter
	echo function_graph >"$TRACING"/current_tracer
	delays 1
	ftrace_calls >ftrace.txt
	is "$(wc -l <ftrace.txt)" 10
	is "$(cut -d' ' -f1,2 ktracer.txt)" "$(cut -d' ' -f1,2 ftrace.txt)"
	# function_graph's times include its own cost, which is up to 2 us for each call within.
	while read -r _ _ ours _ _ theirs; do
		near "$ours" "$theirs" 3 10000
	done < <(paste ktracer.txt ftrace.txt)
}

ftrace_reset() {
	echo nop >"$TRACING"/current_tracer
	echo >"$TRACING"/set_ftrace_filter
}

trap ftrace_reset EXIT
modprobe kttest
tap_case net_and_self_times_are_the_known_delays
tap_case net_time_with_everything_traced_is_the_time_with_nothing
tap_case nesting_and_times_are_function_graphs
tap_diag "$(<figures)"
tap_done
