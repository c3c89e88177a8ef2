# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

echo "$GETPPID" >"$TRACEFS/set_ftrace_filter"
echo function >"$TRACEFS/current_tracer"
loop_cost
echo 0 >"$TRACEFS/tracing_on"
grep -qm1 _sys_getppid "$TRACEFS/trace"
echo 1 >"$TRACEFS/tracing_on"
result ftrace "$cost" "Added by ftrace's function tracer"
