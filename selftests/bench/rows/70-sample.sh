# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kt-modes: icount

# How much longer a fixed piece of work takes on the one CPU, which the profiler shares. That
# holds the interrupt, the copy and the saving, and for ktprof the unwinding, which perf puts off.
hz=997 rounds=10000

# cost_of_a_sample PROFILER...
cost_of_a_sample() {
	local ns

	ns=$("$@" -- hotcold $rounds 2>/dev/null | sed -n 1p)
	calc "($ns - $alone) / ($ns * $hz / 1e9)"
}

alone=$(hotcold $rounds)
result sample "$(cost_of_a_sample ktprof -F $hz -o run.kt)" \
	"A sample with both stacks, unwound and saved by ktprof"
peer=(perf record -F "$hz" -e cpu-clock --call-graph dwarf -N -B -o perf.data)
result perf_sample "$(cost_of_a_sample "${peer[@]}")" \
	"A sample saved by perf record --call-graph dwarf"
target "no more than perf" sample/perf_sample '<=' 1

# peak_kib ROUNDS: the lesser of two, as one backlog can add a MiB to a run of any length.
peak_kib() {
	for _ in 1 2; do
		/usr/bin/time -f %M -o peak ktprof -F 10000 -- hotcold "$1" >/dev/null 2>&1
		cat peak
	done | sort -n | sed -n 1p
}

result sample_memory_short "$(peak_kib 10000)" "ktprof's peak memory after 12,000 samples, KiB"
result sample_memory_long "$(peak_kib 30000)" "The same after 36,000"
target "at most 5% more" sample_memory_long/sample_memory_short '<=' 1.05
