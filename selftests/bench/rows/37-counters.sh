# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

# cost_with EVENTS
cost_with() {
	ktracer --pmu "$1"
	loop_cost
	expect_hits 1
}

ktracer -a "$GETPPID" -b
cost_with page-faults
one=$cost
result counter_hit "$one" "Added by a recorded hit with one software counter"
x86_target "at most 220" counter_hit '<=' 220
cost_with page-faults,cs
result counter_soft "$(calc "$cost - $one")" "Reading one more software counter"
cost_with page-faults,cpu-clock
result counter_clock "$(calc "$cost - $one")" "Reading cpu-clock"
if ktracer --dry-run --pmu cycles >/dev/null 2>&1; then
	cost_with page-faults,cycles
	result counter_cycles "$(calc "$cost - $one")" "Reading a hardware counter"
fi
