#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-*)
# kt-once: *
# kt-full-only: *
#
# cputrack -p, ticks, and leaving the target undisturbed.
. "$KT_SRC/selftests/lib/cputrack.sh"

rows_reach() {
	mapfile rows <rows
	[ "${#rows[@]}" -ge "$1" ]
}

three_more_ticks() {
	mapfile rows <rows
	wait_until rows_reach $((${#rows[@]} + 3))
}

ticks_are_deltas_and_do_not_stop_the_target() {
	start_target say=ready line touch=3000 say=touched line exit=7
	attach -T 0.05
	echo >&5
	wait_until file_has said touched
	three_more_ticks
	echo >&5
	ends "$target" 7
	ends "$tracker" 0
	is "$(<said)" $'ready\ntouched'
	out=$(<rows)
	near "$(fields exit 4)" 3020 20
	near "$(($(fields tick 4 | tr ' ' +)))" 3020 20
}

sets_take_turns() {
	start_target say=ready line
	attach -T 0.05 -c task-clock,minor-faults
	three_more_ticks
	echo >&5
	ends "$tracker" 0
	awk -v sets='page-faults task-clock,minor-faults' '
		BEGIN { split(sets, set) }
		$3 == "tick" || $3 == "exit" { turn = seen[$3]++ % 2 + 1
			if ($NF != set[turn] || NF != 5 + turn) { print; bad++ } }
		END { exit bad || seen["exit"] != 2 }' rows
}

# Each relay has been replaced many times by the end: one missed thread would lose it.
threads_come_and_go_during_attachment() {
	start_target relays=4 touch=500
	attach -T 0
	wait_until file_has rows lwp_exit
	echo >&5
	ends "$target" 0
	ends "$tracker" 0
	is "$(awk '$3 == "fini_lwp" && $4 >= 500 && $4 < 550' rows | wc -l)" 4
	is "$(grep -c init_lwp rows)" "$(grep -c fini_lwp rows)"
	is "$(<complaints)" ""
}

attaches_after_the_main_thread_has_ended() {
	start_target heir say=ready line touch=1000 exit=7
	wait_until file_has "/proc/$target/status" zombie
	attach -T 0 --tid
	echo >&5
	ends "$target" 7
	ends "$tracker" 0
	out=$(<rows)
	near "$(fields exit 4)" 1020 20
	[ "$(fields exit 2)" -gt "$target" ]
}

target_runs_on_after_N_interrupt_and_kill() {
	start_target say=ready line exit=7
	track 0 -T 0.01 -N 1 -c page-faults -p "$target"
	is "$(story)" 1:tick
	attach
	kill -INT "$tracker"
	ends "$tracker" 0
	attach
	kill -KILL "$tracker"
	ends "$tracker" 137
	has "$(<"/proc/$target/status")" $'TracerPid:\t0\n'
	echo >&5
	ends "$target" 7
	is "$(<said)" ready
}

reader_may_leave_before_the_heading() {
	start_target say=ready line exit=7
	exec 6> >(:)
	wait $!
	"${AS_USER[@]}" env --default-signal=PIPE cputrack -c page-faults -p "$target" >&6
	echo >&5
	ends "$target" 7
}

signals_and_job_control_reach_the_target() {
	start_target catch=10 say=ready line say=resumed line
	attach -T 0.05
	kill -USR1 "$target"
	wait_until file_has said caught
	kill -STOP "$target"
	wait_until file_has "/proc/$target/status" 'tracing stop'
	echo >&5
	three_more_ticks
	not file_has said resumed
	kill -CONT "$target"
	wait_until file_has said resumed
	kill -TERM "$target"
	ends "$target" 143
	ends "$tracker" 1
}

stopped_target_stays_stopped() {
	start_target say=ready raise=19 exit=7
	wait_until file_has "/proc/$target/status" 'T .stopped'
	track 0 -T 0.01 -N 2 -c page-faults -p "$target"
	wait_until file_has "/proc/$target/status" 'T .stopped'
	kill -CONT "$target"
	ends "$target" 7
}

# As a terminal would: the signals go to the whole process group.
ctrl_z_suspends_the_command_and_then_cputrack() {
	rm -f input said rows
	mkfifo input
	set -m
	"${AS_USER[@]}" cputrack -o rows -c page-faults \
		cputrack-target catch=20 say=ready line raise=19 say=resumed <input >said &
	tracker=$!
	set +m
	exec 5>input
	wait_until file_has said ready
	kill -TSTP -- "-$tracker"
	wait_until file_has said caught
	echo >&5
	wait_until file_has "/proc/$tracker/status" 'T .stopped'
	kill -CONT -- "-$tracker"
	wait_until file_has rows exit
	file_has said resumed
}

tap_case ticks_are_deltas_and_do_not_stop_the_target
tap_case sets_take_turns
tap_case threads_come_and_go_during_attachment
tap_case attaches_after_the_main_thread_has_ended
tap_case target_runs_on_after_N_interrupt_and_kill
tap_case reader_may_leave_before_the_heading
tap_case signals_and_job_control_reach_the_target
tap_case stopped_target_stays_stopped
tap_case ctrl_z_suspends_the_command_and_then_cputrack
tap_done
