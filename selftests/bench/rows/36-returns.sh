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
