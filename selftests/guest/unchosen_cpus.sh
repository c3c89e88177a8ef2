#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-*)
# kt-once: *
# kt-full-only: *
#
# With --cpus, a run's threads and its collector leave the other CPUs alone.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly TRACING=/sys/kernel/tracing

taskset -pc 0 $$ >/dev/null
mkfifo go

# reads_on CPUS: how often ftrace has seen a perf event being read on them.
reads_on() {
	grep -c "\[00[$1]\].* __perf_event_read " "$TRACING/trace" || true
}

# The collector reads its events once a second, which interrupts their CPUs.
# shellcheck disable=SC2016
a_streamed_profile_stays_off_them() {
	local pid allowed

	echo __perf_event_read >"$TRACING/set_ftrace_filter"
	echo function >"$TRACING/current_tracer"
	taskset -c 0-3 ktracer -f --cpus 0,1 --profile 97 -o run.kt \
		-w 'taskset -pc $$ >affinity; echo >ready; read -r _ <go' &
	pid=$!
	wait_until test -e ready
	sleep 3
	allowed=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/"$pid"/task/*/status | sort -u)
	echo >go
	wait "$pid"
	echo "$(reads_on 01) $(reads_on 23)" >reads
	echo nop >"$TRACING/current_tracer"
	echo >"$TRACING/set_ftrace_filter"

	has "$(<reads)" '^[1-9][0-9]* 0$'
	is "$(xargs <<<"$allowed")" '0 0-1 1'
	has "$(<affinity)" ': 0-3$'
}

# The program is mapped on CPU 0, which has no ring, and then moved to CPU 1.
# shellcheck disable=SC2016
readonly MOVE='hotcold 100000000 & until grep -qs "r-xp.*libc" /proc/$!/maps &&
	[ "$(cat /proc/$!/comm)" = hotcold ]; do :; done; taskset -pc 1 $!; sleep 1; kill $!'

command_that_starts_there_has_names() {
	exits 0 ktracer -f --cpus 1 --profile 97 -D '--profile ustack --format folded' -w "$MOVE"
	has "$out" 'main;work;hot_caller;hot '
}

other_process_that_starts_there_has_names() {
	ktracer -f --cpus 1 --profile 97 -o run.kt &
	wait_until state_is true true 0
	sh -c "$MOVE"
	kill -INT $!
	wait $!
	has "$(ktracedump --profile ustack --format folded run.kt)" 'main;work;hot_caller;hot '
}

tap_case a_streamed_profile_stays_off_them
tap_case command_that_starts_there_has_names
tap_case other_process_that_starts_there_has_names
tap_done
