#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154,SC2317 # run() sets $out and $err, and tap_case calls the cases.
# kt-kernels: *-arm64
# kt-vm: --icount
# kt-once: *-arm64
#
# Samples from the overflow of a PMU's counters. Here a cycle is a nanosecond.
. "$KT_SRC/selftests/lib/samples.sh"

cycles_are_sampled_with_their_stacks() {
	local ns stacks

	ns=$(ktracer --sample cycles/200003 -o t.kt -- hotcold 1000)
	stacks=$(ktracedump --profile ustack --format folded t.kt)
	between "$(share ';main;work;hot_caller;hot ' "$stacks")" 70 80 "$stacks"
	between "$(share ';main;work;cold_caller;cold ' "$stacks")" 20 30 "$stacks"
	between "$(awk '/;work/ { n += $NF } END { print n * 200003 }' <<<"$stacks")" \
		$((ns * 7 / 10)) $((ns * 105 / 100))
	ktracer -f
}

llcstat_runs_on_hardware_counters() {
	hotcold 1000000 >/dev/null &
	run llcstat --events cycles,instructions -c 100003 0.05
	kill $!
	has "$out$err" "$! +hotcold +0 +[1-9][0-9]{6,} +[1-9][0-9]{6,} +[0-4]\.[0-9]{2}%"
}

tap_case cycles_are_sampled_with_their_stacks
tap_case llcstat_runs_on_hardware_counters
tap_done
