#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-vm: --icount
# kt-kernels: !(*-debug)
# kt-needs: CONFIG_SCHED_INFO CONFIG_STACKTRACE
# kt-full-only: *-arm64
# kt-once: *
# shellcheck disable=SC2154
#
# --sched, against the kernel's own figures and stacks.
. "$KT_SRC/selftests/lib/ktracer.sh"

# near GOT WANTED: within 5%.
near() {
	((20 * $1 >= 19 * $2 && 20 * $1 <= 21 * $2)) || { echo "$1 is not near $2"; return 1; }
}

times_agree_with_schedstat() {
	local pid run_ns wait_ns life got_run got_wait slept unknown sleeps

	ktracer -f --sched -o run.kt -- waiters compete >truth
	ktracedump --states --format csv run.kt >states
	is "$(wc -l <truth)" 3
	while read -r pid run_ns wait_ns; do
		has "$(<states)" $'\n'"$pid,$pid,([0-9,]+),waiters"
		IFS=, read -r life got_run got_wait slept unknown sleeps _ <<<"${BASH_REMATCH[1]}"
		echo "$pid ran $got_run of $run_ns, waited $got_wait of $wait_ns, slept $slept"
		near "$got_run" "$run_ns"
		near "$got_wait" "$wait_ns"
		# A nap may be over before it has begun, if the task is preempted just then.
		((sleeps >= 3 && slept >= 5000000))
		is "$unknown $((got_run + got_wait + slept))" "0 $life"
	done <truth

	# The timers mostly land on another of the three.
	exits 0 ktracedump --format csv -j0 -J Waker -f Stack::nanosleep -f Type::switch-in run.kt
	has "$out" $'^Waker(\n"(hrtimer hrtimer_wakeup|softirq HRTIMER)"){10,15}$'
}

# A CPU's first stack comes from the kernel's unwinder, and later ones from what that showed.
a_reader_waits_for_a_writer_that_is_not_selected() {
	local reader stack='' frame

	mkfifo fifo
	exec 3<>fifo
	(read -r -N 3 -u 3) &
	reader=$!
	until [[ $(<"/proc/$reader/stack") = *pipe_read* ]]; do sleep 0.01; done
	while read -r _ frame _; do
		stack=${frame%+*}${stack:+;$stack}
	done <"/proc/$reader/stack"

	ktracer -f --sched -p "$reader" --returns vfs_read -b
	status_has '"sched":true'
	for _ in 1 2 3; do
		echo -n x >&3
		sleep 0.02
	done
	wait "$reader"
	ktracer -h

	exits 0 ktracedump --offcpu --format csv -f Stack::pipe_read
	has "$out" $'^TID[^\n]*\n'"$reader,[^,]*,2,([0-9]+),.*,2,\"?[^,]*\[$BASHPID\]\"?,\"?([^\"]*)"
	((BASH_REMATCH[1] >= 30000000))
	is "${BASH_REMATCH[2]%;schedule}" "$stack"
	exits 0 ktracedump --format csv -j0 -J SleepNSec,WaitNSec,DurNSec -f Type::return --last 1
	has "$out" $'\n([0-9]+),([0-9]+),([0-9]+)$'
	((BASH_REMATCH[1] >= 15000000))
	near $((BASH_REMATCH[1] + BASH_REMATCH[2])) "${BASH_REMATCH[3]}"
	exits 0 ktracedump --tree
	has "$out" $'vfs_read \\{\n[^\n]* -- slept [0-9.]+ ms in [a-z_]*pipe_read, woken by [^\n]*\n'$(
		)$'[^\n]*\\} vfs_read = 1'
}

nothing_is_recorded_once_it_is_off() {
	ktracer -f --sched -b
	waiters pipes 10
	(($(total records) >= 60))
	ktracer --no-sched -Z
	waiters pipes 10
	is "$(total records)" 0
	ktracer -f
}

tap_case times_agree_with_schedstat
tap_case a_reader_waits_for_a_writer_that_is_not_selected
tap_case nothing_is_recorded_once_it_is_off
tap_done
