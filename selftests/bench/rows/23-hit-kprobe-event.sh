# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time
# kt-kernels: 6.1 6.12

# As near to a ktracer record as an event gets: six arguments, the stack pointer and the caller.
echo "$GETPPID" >"$TRACEFS/set_ftrace_filter"
read -r function <"$TRACEFS/set_ftrace_filter"
# shellcheck disable=SC2016
echo "p:peer $function" '$arg'{1..6} '$stack $stack0' >"$TRACEFS/kprobe_events"
echo 1 >"$TRACEFS/events/kprobes/peer/enable"
loop_cost
expect_in_ftrace ' peer: '
echo 0 >"$TRACEFS/events/kprobes/peer/enable"
: >"$TRACEFS/kprobe_events"
result kprobe_event "$cost" "Added by a kprobe event with the same fields"
