#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-full-only: *
# kt-once: *
# shellcheck disable=SC2154
#
# What bounds a trace: -S, --stop-when, and markers in --from and --to.
. "$KT_SRC/selftests/lib/ktracer.sh"

modprobe kttest

kttest() {
	echo "$*" >/dev/kttest
}

a_hit_freezes_every_cpu() {
	ktracer -f -a kttest_checked -S kttest_target -b
	kttest burst count=2 in=irq cpu=1
	kttest call in=irq cpu=0
	kttest burst count=2 in=irq cpu=1
	kttest call
	exits 0 ktracer -t
	has "$out" '^OFF; Trace NOT active; Funcs INSTALLED'
	has "$out" 'Stopped:  by a trigger: kttest_target was hit on CPU 0, at [0-9]+\.'
	is "$(total records)" 3
	exits 0 ktracedump --last 1
	has "$out" '# Stopped by a trigger: kttest_target was hit on CPU 0'
	has "$out" 'kttest_target +kttest_call .* trigger'

	ktracer -b
	status_has '"on":true.*"stop":null'
}

# With a variable, records take the general path.
a_full_linear_ring_keeps_the_trigger() {
	local point

	for point in kttest_reference kttest_hookless; do
		ktracer -f -A 1000 --linear --global kttest_u8 -a kttest_checked -S "$point" -b
		kttest burst count=3000 in=irq cpu=0
		kttest return in=irq cpu=0
		exits 0 ktracedump --format csv --last 1 -j0 -J Function -J Note
		is "$out" $'Function,Note\n'"$point,trigger"
		has "$err" "dropped.*Stopped by a trigger: $point was hit"
	done
}

only_a_slow_return_stops() {
	ktracer -f --stop-when 'kttest_dwell > 0.5s' -b
	kttest dwell
	status_has '"on":true'
	kttest dwell us=510000
	kttest dwell
	status_has '"on":false.*"reason":"slow","function":"kttest_dwell","duration_ns":([0-9]+)'
	((BASH_REMATCH[1] > 500000000))
	exits 0 ktracedump --format csv -j0 -J Type -J Note
	is "$out" $'Type,Note\nentry,\nreturn,\nentry,\nreturn,trigger'
}

a_trigger_ends_a_run_and_is_saved() {
	local caller

	ktracer -f
	(while kttest tail; do sleep 0.1; done) &
	caller=$!
	run ktracer -S kttest_tail -g 3600 -o run.kt
	kill "$caller"
	is "$status" 0
	has "$err" 'stopped by a trigger: kttest_tail was hit'
	exits 0 ktracedump run.kt
	has "$out" 'Stopped by a trigger: kttest_tail was hit'
	has "$out" 'kttest_tail .* trigger'
}

markers_bound_a_report() {
	ktracer -f -a kttest_checked -b
	calls 1
	ktracer --mark warm
	calls 2
	ktracer --mark 'cool down'
	calls 4
	exits 0 ktracedump --format csv -j0 -J Function --from warm --to 'cool down'
	is "$out" $'Function\n"mark: warm"\nkttest_checked\nkttest_checked\n"mark: cool down"'
}

bad_thresholds_are_bad_usage() {
	refuses 2 'FUNC>DURATION' --stop-when vfs_read
	refuses 2 'ns, us, ms or s' --stop-when 'vfs_read>5'
	refuses 2 'names no function' --stop-when '>5ms'
}

tap_case a_hit_freezes_every_cpu
tap_case a_full_linear_ring_keeps_the_trigger
tap_case only_a_slow_return_stops
tap_case a_trigger_ends_a_run_and_is_saved
tap_case markers_bound_a_report
tap_case bad_thresholds_are_bad_usage
tap_done
