#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-arm64)
# kt-once: *
# kt-full-only: *
#
# Runs: -g, -w, -- and -o, and each way in which one can end.
. "$KT_SRC/selftests/lib/ktracer.sh"
. "$KT_SRC/selftests/lib/ftrace_switch.sh"

modprobe kttest
mkfifo ready go

# Where only the run is under test, a ktracedump that prints its words saves reading symbols.
# It reads no records, so -Z keeps the next run from saving them.
mkdir quick
cp "$(command -v ktracer)" quick
printf '#!/bin/sh\nprintf "<%%s>" report "$@"\n' >quick/ktracedump
chmod +x quick/ktracedump

# hold COMMAND...: start a run, as $held, whose command makes 3 calls and waits for "release".
# shellcheck disable=SC2016
hold() {
	"$@" -Z -- sh -c 'echo burst count=3 >/dev/kttest; echo $$ >ready; read -r s <go; exit $s' \
		>held.out 2>held.err &
	held=$!
	read -r command <ready
}

# release STATUS
release() {
	echo "$1" >go
}

# ends_with STATUS
ends_with() {
	local got=0

	wait "$held" || got=$?
	is "$got" "$1"
}

no_run() {
	status_has '"on":false,"installed":false,.*"run_pid":null'
}

light_set_stands_in_and_leaves() {
	exits 0 ktracer -D '--format csv -j0 -J Comm -J Function' -- sync
	has "$out" $'\nsync,[a-z0-9_]*sys_sync\n'
	is "$(grep -v '^sync,' <<<"$out")" Comm,Function
	state_is false false 0
	has "$(ktracer -t)" 'Tasks: +all'
}

failed_run_takes_the_light_set_back() {
	local before

	before=$(total records)
	echo 0 >/proc/sys/kernel/ftrace_enabled
	run ktracer -w '>ran'
	echo 1 >/proc/sys/kernel/ftrace_enabled
	has "$status $err" '^125 .*kernel.ftrace_enabled'
	[ ! -e ran ]
	state_is false false 0
	is "$(total records)" "$before"
}

run_clears_and_comes_after_its_setup() {
	exits 0 quick/ktracer -Z -w 'echo burst count=5 >/dev/kttest' -a kttest_checked -b --mark go -t
	has "$out" '^<report>OFF; Trace NOT active; Funcs NOT installed; ALLOCATED;'
	is "$(total hits) $(total records)" '5 6'
}

timed_run_passes_report_options() {
	exits 0 quick/ktracer -Z -g 0.2 -D "-f 'a b' \"c\\\"d\" e\\ f * ''" -D -N
	is "$out" '<report><-f><a b><c"d><e f><*><><-N>'
	has "$(ktracer -t)" 'Traced: +([2-9][0-9]{2}(\.[0-9]+)? ms|[0-9.]+ s)'
}

status_is_the_commands() {
	exits 7 quick/ktracer -w 'exit 7'
	exits 139 quick/ktracer -- sh -c 'ulimit -c 0; kill -SEGV $$'
	exits 0 quick/ktracer -- sh -c 'ls -l /proc/$$/fd; echo burst count=2 >/dev/kttest'
	not has "$out" '/dev/ktracer|socket'
	refuses 127 'command not found' -- no-such-command
	refuses 126 'Permission denied' -- /etc/passwd
	refuses 125 'cannot create' -o missing/run.kt -- true
	is "$(total hits)" 2
}

only_the_command_is_selected() {
	hold quick/ktracer
	calls 10
	release 0
	ends_with 0
	is "$(total hits)" 3
	hold quick/ktracer --all-tasks
	calls 10
	release 0
	ends_with 0
	is "$(total hits)" 13
}

second_run_is_busy_but_looking_works() {
	local option

	hold quick/ktracer
	refuses 1 "busy.* $held;" -z -g 1
	refuses 125 busy -o other.kt -- true
	for option in -R -L -Z -f -A100; do
		refuses 1 busy "$option"
	done
	exits 0 ktracer -t --mark now --list -r 1 -a kttest_checked
	has "$out" "^ON;.*Run: +process $held.*# 3 hits.*# 3 hits"
	release 4
	ends_with 4
	is "$(total records)" 4
	[ ! -e other.kt ]
}

halt_ends_the_run_and_the_command_goes_on() {
	hold quick/ktracer
	ktracer -h
	wait_until no_run
	is "$(<held.out)" ""
	release 5
	ends_with 5
	has "$(<held.err)" 'halted.*waiting for the command'
	is "$(<held.out)" '<report>'
}

sigterm_reaches_the_command_and_reports() {
	hold quick/ktracer
	kill -TERM "$held"
	ends_with 143
	is "$(<held.out)" '<report>'
	no_run
}

sigkill_halts_and_keeps_the_records() {
	hold quick/ktracer
	kill -KILL "$held"
	ends_with 137
	kill -0 "$command"
	state_is false false 1
	is "$(hooked) $(total kept)" '0 3'
	release 0
}

type_ctrl_c_after_progress() {
	wait_until grep -q 'records, 0 lost' screen
	printf '\003'
	wait_until grep -q '<report>' screen
}

terminal_shows_progress_and_ctrl_c_reports() {
	: >screen
	type_ctrl_c_after_progress | script -qefc 'exec quick/ktracer -g 600' screen
	has "$(<screen)" '0:[0-9]{2}, 0 records, 0 lost.*<report>'
}

sigint_ends_a_stream() {
	ktracer -o run.kt 2>held.err &
	held=$!
	wait_until state_is true true 1
	calls 1000
	kill -INT "$held"
	ends_with 0
	is "$(<held.err)" 'ktracer: wrote 1,000 records to run.kt, 0 lost'
	is "$(ktracedump --format csv run.kt | grep -c kttest_checked)" 1000
}

stream_through_a_pipe() {
	set -o pipefail
	ktracer -o "$1" -w 'echo noise; echo burst count=9 >/dev/kttest' -t 2>err |
		ktracedump --format csv - >rows
	is "$(grep -c kttest_checked rows)" 9
	has "$(<err)" '^noise.*wrote 9 records.*OFF;'
}

# The disk fills once the run has begun. What was written can still be read.
full_disk_ends_the_run() {
	mkdir small
	mount -t tmpfs -o size=8m none small
	hold ktracer -o small/run.kt --all-tasks
	not cat /dev/zero >small/filler
	wait_until eval 'calls 20000; no_run'
	release 0
	ends_with 125
	has "$(<held.err)" '^ktracer: .*small/run.kt.*No space left on device[^'$'\n'']*$'
	exits 1 ktracedump -N small/run.kt
	has "$err" 'cut'
	umount small
}

tap_case light_set_stands_in_and_leaves
can_switch_ftrace_off failed_run_takes_the_light_set_back &&
	tap_case failed_run_takes_the_light_set_back
tap_case run_clears_and_comes_after_its_setup
tap_case timed_run_passes_report_options
tap_case status_is_the_commands
tap_case only_the_command_is_selected
tap_case second_run_is_busy_but_looking_works
tap_case halt_ends_the_run_and_the_command_goes_on
tap_case sigterm_reaches_the_command_and_reports
tap_case sigkill_halts_and_keeps_the_records
tap_case terminal_shows_progress_and_ctrl_c_reports
tap_case sigint_ends_a_stream
tap_case stream_through_a_pipe -
tap_case stream_through_a_pipe /proc/self/fd/1
tap_case full_disk_ends_the_run
tap_done
