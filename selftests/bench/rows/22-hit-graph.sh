# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

echo "$GETPPID" >"$TRACEFS/set_ftrace_filter"
echo function_graph >"$TRACEFS/current_tracer"
loop_cost
expect_in_ftrace _sys_getppid
result graph "$cost" "Added by ftrace's function_graph (entry and return)"
