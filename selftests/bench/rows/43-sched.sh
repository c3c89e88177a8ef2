# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kt-modes: icount

# Two processes wake each other through pipes on the one CPU, which the recorder shares. So
# each figure includes saving to a file, and ours a wake-up's record too.
rounds=20000

# cost_of_a_switch RECORDER...
cost_of_a_switch() {
	calc "$("$@" -- waiters pipes $rounds 2>/dev/null) - $alone"
}

alone=$(waiters pipes $rounds)
result switch "$(cost_of_a_switch ktracer --sched -o run.kt)" \
	"A switch with its stack and its wake-up, saved by ktracer --sched"
[ "$(ktracedump --format csv -j0 -J Stack -f Type::switch-out run.kt |
	grep -c pipe_read)" -ge $((rounds * 19 / 10)) ]
result perf_switch "$(cost_of_a_switch perf record -e sched:sched_switch -g -N -B -o perf.data)" \
	"A switch saved by perf record -e sched:sched_switch -g"
x86_target "at most half of perf's" switch/perf_switch '<=' 0.5
