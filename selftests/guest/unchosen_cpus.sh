#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-*)
#
# With --cpus, a run's threads and its collector leave the other CPUs alone.
. "$KT_SRC/selftests/lib/ktracer.sh"

# Nothing else of this test may run on CPUs 2 and 3, but ktracer is allowed to.
taskset -pc 0 $$ >/dev/null
mkfifo ready go

# calls_to CPU: how often other CPUs have interrupted it to run a function.
calls_to() {
	awk -v cpu="$1" '$1 == "CAL:" { print $(cpu + 2) }' /proc/interrupts
}

# The collector checks its events once a second, which interrupts their CPUs.
# shellcheck disable=SC2016
a_streamed_profile_stays_off_them() {
	local pid before

	taskset -c 0-3 ktracer -f --cpus 0,1 --profile 97 -o run.kt \
		-w 'taskset -pc $$ >affinity; taskset -pc 0 $$; echo >ready; read -r _ <go' &
	pid=$!
	read -r _ <ready
	sleep 2
	before=$(calls_to 3)
	sleep 4
	is "$(($(calls_to 3) - before < 2))" 1
	is "$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/$pid/task/*/status | sort -u)" 0-1
	echo >go
	wait $pid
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
