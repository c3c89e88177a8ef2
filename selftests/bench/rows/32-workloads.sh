# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount
# kt-kernels: !(6.1|*-*)

cp "$(command -v hackbench)" .

# time_both: sets $hack and $mixed, the nanoseconds that each workload takes.
time_both() {
	# The best of five, as time leaps whenever this guest waits for its host.
	hack=$(for _ in 1 2 3 4 5; do
		timed ./hackbench -g 1 -l 10
		echo "$elapsed"
	done | sort -n | sed -n 1p)
	mixed=$(mixed-loop 3 | sort -n | sed -n 1p)
}

time_both
hack_untraced=$hack mixed_untraced=$mixed

echo function >"$TRACEFS/current_tracer"
time_both
expect_in_ftrace ' <-'
echo nop >"$TRACEFS/current_tracer"
result hack_ftrace "$(calc "100 * ($hack / $hack_untraced - 1)")" \
	"Every function under hackbench: ftrace adds, %"
mixed_ftrace=$mixed

ktracer -R
time_both
ktracer -h
result hack "$(calc "100 * ($hack / $hack_untraced - 1)")" \
	"Every function under hackbench: ktracer adds, %"
target "at most a quarter of ftrace's, on hackbench" hack/hack_ftrace '<=' 0.25
result mixed_ftrace "$(calc "100 * ($mixed_ftrace / $mixed_untraced - 1)")" \
	"Under a file, pipe and mmap loop: ftrace adds, %"
result mixed "$(calc "100 * ($mixed / $mixed_untraced - 1)")" \
	"Under a file, pipe and mmap loop: ktracer adds, %"
target "at most a quarter of ftrace's, on the loop" mixed/mixed_ftrace '<=' 0.25
