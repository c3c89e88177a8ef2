# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

echo "$GETPPID" >"$TRACEFS/set_ftrace_filter"
function=$(head -n1 "$TRACEFS/set_ftrace_filter")

# traced_cost PATTERN: the loop's cost, if ftrace has recorded PATTERN by its end.
traced_cost() {
	loop_cost
	echo 0 >"$TRACEFS/tracing_on"
	grep -qm1 "$1" "$TRACEFS/trace"
	echo 1 >"$TRACEFS/tracing_on"
}

echo function_graph >"$TRACEFS/current_tracer"
traced_cost _sys_getppid
result graph "$cost" "Added by ftrace's function_graph, call and return"
echo nop >"$TRACEFS/current_tracer"

echo "r:bench/left $function \$retval" >"$TRACEFS/kprobe_events"
echo 1 >"$TRACEFS/events/bench/enable"
traced_cost left:
result kretprobe "$cost" "Added by a kretprobe event, return alone"
echo 0 >"$TRACEFS/events/bench/enable"
: >"$TRACEFS/kprobe_events"

ktracer --returns "$GETPPID" -b
loop_cost
expect_hits 1
result pair "$cost" "Added by a recorded call and return"
