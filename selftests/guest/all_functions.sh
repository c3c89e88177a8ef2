#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-full-only: *
# kt-newest: !(*-arm64) *-arm64
#
# Every function at once. The guest's runner fails any stall or warning in the kernel log.
# $KT_INSTALLS is how often they are installed and removed; stress/installs.sh asks for ten.
. "$KT_SRC/selftests/lib/tap.sh"

readonly ENABLED=/sys/kernel/tracing/enabled_functions

nothing_is_patched() {
	! read -r <"$ENABLED"
}

stray_nmis() {
	echo nmis >/dev/kttest
	sed -n 's/^count=//p' /dev/kttest
}

stray_nmis_exceed() {
	[ "$(stray_nmis)" -gt "$1" ]
}

# One at a time, since a CPU remembers only one NMI that it has yet to take.
inject_nmis() {
	local i seen

	[ "$(uname -m)" = x86_64 ] || return 0
	for ((i = 0; i < $1; i++)); do
		seen=$(stray_nmis)
		echo >"$KT_NMI"
		wait_until stray_nmis_exceed "$seen"
	done
}

# hits FUNCTION
hits() {
	grep -oP "\"function\": ?\"$1\"[^}]*\"hits\": ?\K\d+" list.json
}

survives_idling() {
	ktracer -R
	sleep 1
	inject_nmis 3
}

survives_load() {
	local load context

	hackbench -g 1 -f 4 -l 50 &
	load=$!
	for context in "${contexts[@]}"; do
		echo "burst count=200 batch=10 locks=2 in=$context" >/dev/kttest
	done
	inject_nmis 3
	wait "$load"
	ktracer -h
	nothing_is_patched
}

counts_are_exact_among_all_points() {
	ktracer --list --json >list.json
	test "$(grep -o '"function"' list.json | wc -l)" -gt 10000
	test "$(hits kttest_checked)" = $((200 * ${#contexts[@]}))
	[ "$(uname -m)" != x86_64 ] || test "$(hits kttest_stray_nmi)" = "$(stray_nmis)"
}

idle_rcu_and_lock_functions_were_traced() {
	test "$(hits do_idle)" -gt 0
	test "$(hits rcu_sched_clock_irq)" -gt 0
	test "$(hits mutex_unlock)" -gt 0
	[ "$(uname -m)" != x86_64 ] || test "$(hits _raw_spin_lock)" -gt 0
}

installs_leave_nothing_behind() {
	local round

	for ((round = 0; round < ${KT_INSTALLS:-1}; round++)); do
		ktracer -b
		not nothing_is_patched
		ktracer -h
		nothing_is_patched
	done
}

# ftrace holds its lock while it patches, so a reader of $ENABLED blocks just then.
a_killed_install_leaves_nothing_behind() {
	local tracer watcher state

	(while nothing_is_patched; do :; done) &
	watcher=$!
	ktracer -g 1000 &
	tracer=$!
	while read -r _ _ state _ <"/proc/$watcher/stat" && [ "$state" != D ]; do
		kill -0 "$tracer"
	done
	kill -KILL "$tracer"
	wait "$tracer" || true
	kill "$watcher" || true
	wait_until nothing_is_patched
	ktracer -t --json | grep -E '"installed": ?false'
}

contexts=(task softirq irq)
[ "$(uname -m)" != x86_64 ] || contexts+=(nmi)
modprobe kttest
tap_case survives_idling
tap_case survives_load
tap_case counts_are_exact_among_all_points
tap_case idle_rcu_and_lock_functions_were_traced
tap_case installs_leave_nothing_behind
tap_case a_killed_install_leaves_nothing_behind
tap_done
