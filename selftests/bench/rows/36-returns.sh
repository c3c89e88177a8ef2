# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

echo "$GETPPID" >"$TRACEFS/set_ftrace_filter"
read -r function <"$TRACEFS/set_ftrace_filter"
echo "r:bench/left $function \$retval" >"$TRACEFS/kprobe_events"
echo 1 >"$TRACEFS/events/bench/enable"
loop_cost
expect_in_ftrace left:
result kretprobe "$cost" "Added by a kretprobe event, return alone"
echo 0 >"$TRACEFS/events/bench/enable"
: >"$TRACEFS/kprobe_events"

ktracer --returns "$GETPPID" -b
loop_cost
expect_hits 1
result pair "$cost" "Added by a recorded call and return"
x86_target "at most 125" pair '<=' 125
icount_target "at most a sixth of function_graph's" pair/graph '<=' 0.1667

ktracer -f --graph "$GETPPID" -a "$GETPPID" -b
loop_cost
expect_hits 1
result graph_root "$cost" "Added by a call of a --graph root"

ktracer -f --graph '*_sys_sync' -a "$GETPPID" -b
loop_cost
expect_hits 0
result outside_graph "$cost" "Added by a hit outside --graph"
x86_target "at most 20 outside the graph" outside_graph '<=' 20
