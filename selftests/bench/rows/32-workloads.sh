# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount
# kt-kernels: !(*-*)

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

echo function_graph >"$TRACEFS/current_tracer"
time_both
expect_in_ftrace '() {'
echo nop >"$TRACEFS/current_tracer"
result hack_graph "$(calc "100 * ($hack / $hack_untraced - 1)")" \
	"With returns, under hackbench: function_graph adds, %"
result mixed_graph "$(calc "100 * ($mixed / $mixed_untraced - 1)")" \
	"With returns, under the loop: function_graph adds, %"

ktracer --returns '*' -b
time_both
ktracer -f
result hack_returns "$(calc "100 * ($hack / $hack_untraced - 1)")" \
	"With returns, under hackbench: ktracer adds, %"
target "at most a tenth of function_graph's, on hackbench" hack_returns/hack_graph '<=' 0.1
result mixed_returns "$(calc "100 * ($mixed / $mixed_untraced - 1)")" \
	"With returns, under the loop: ktracer adds, %"
target "at most a tenth of function_graph's, on the loop" mixed_returns/mixed_graph '<=' 0.1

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
