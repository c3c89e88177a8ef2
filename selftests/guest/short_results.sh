#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-arm64)
# kt-once: *
# kt-full-only: *
#
# A trace that is not what was asked for is refused, or says so.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly SWITCH=/sys/kernel/debug/kprobes/enabled

modprobe kttest

nothing_starts_for_a_process_that_has_gone() {
	local pid option

	sleep 600 &
	pid=$!
	ktracer -f -a kttest_checked -p "$pid"
	kill "$pid"
	not wait "$pid"
	for option in -b -L -g1 -orun.kt; do
		refuses 1 "process $pid, which has exited.*-p all" "$option"
	done
	has "$(ktracer -t)" "Tasks: +$pid and future children, all exited"
	status_has '"pids_exited":true'
	ktracer -b -p "$BASHPID"
	calls 2
	is "$(total hits)" 2
}

# On a busy host, starting a program to ask could take longer than the whole run.
is_hooked() {
	[[ $(</sys/kernel/tracing/enabled_functions) = *kttest_checked* ]]
}

timed_run_ends_while_ktracer_is_stopped() {
	ktracer -f
	ktracer -a kttest_checked -D -N -g 3 >out 2>err &
	wait_until is_hooked
	kill -STOP $!
	sleep 4
	state_is false true 1
	calls 5
	kill -CONT $!
	wait $!
	is "$(total hits) $(<err)" '0 '
}

kprobes_off_before_a_trace() {
	echo 0 >"$SWITCH"
	run without_btf ktracer -f --returns kttest_long -b
	echo 1 >"$SWITCH"
	has "$status $err" "^1 .*kprobes, which are switched off; write 1 to $SWITCH"
	state_is false false 1
}

kprobes_off_during_a_trace() {
	local call='echo return >/dev/kttest'

	exits 0 without_btf ktracer -f --returns kttest_long -a kttest_reference -o run.kt \
		-w "$call; echo 0 >$SWITCH; $call; echo 1 >$SWITCH" -t --list
	has "$err" 'an unknown number lost, as kprobes were switched off'
	has "$out" 'An unknown number of hits and records is missing'
	has "$out" $'kttest_long[^\n]*while kprobes were on'
	status_has '"kprobes_were_off":true'

	exits 0 ktracedump --top run.kt
	has "$out" 'Records: .*an unknown number more are missing'
	not has "$out" 'none lost'
	exits 0 ktracedump --top --format jsonl run.kt
	has "$err" 'an unknown number more are missing'
	has "$(grep '"kttest_long"' <<<"$out" | head -n 1)" '"partial"'
	has "$(grep '"kttest_reference"' <<<"$out" | head -n 1)" '"exact"'
	ktracedump --format html run.kt >run.html
	grep -q '"lostUnknown":true' run.html

	ktracer -Z
	status_has '"kprobes_were_off":false'
}

tap_case nothing_starts_for_a_process_that_has_gone
tap_case timed_run_ends_while_ktracer_is_stopped
tap_case kprobes_off_before_a_trace
tap_case kprobes_off_during_a_trace
tap_done
