# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kt-modes: icount time

events=task-clock,page-faults

# slowdown WRAPPER...: in percent. The loop times itself, and on this one CPU that
# includes all that its observer does meanwhile.
slowdown() {
	local ns

	ns=$("$@" cputrack-target "timed=$laps")
	calc "($ns - $alone) * 100 / $alone"
}

# Just over a second's worth of instructions, to take in a tick.
laps=520000000
alone=$(cputrack-target "timed=$laps")
result cputrack "$(slowdown cputrack -o rows -c "$events")" \
	"Slowdown of a CPU-bound loop under cputrack, percent"
grep -q exit rows
icount_target "under 1%" cputrack '<=' 1

laps=100000000
alone=$(cputrack-target "timed=$laps")
result cputrack_fast "$(slowdown cputrack -T 0.01 -o rows -c "$events")" \
	"The same with cputrack -T 0.01, percent"
grep -q tick rows
result cputrack_peer "$(slowdown perf stat -I 10 -o rows -e "$events")" \
	"The same with perf stat -I 10, percent"
