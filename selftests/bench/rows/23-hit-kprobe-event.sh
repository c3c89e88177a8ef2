# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time
# kt-kernels: !(*-*)

# As near to a ktracer record as an event gets: six arguments, the stack pointer and the caller.
filter_getppid
# shellcheck disable=SC2016
fields='a=$arg1 b=$arg2 c=$arg3 d=$arg4 e=$arg5 f=$arg6 sp=$stack caller=$stack0'
echo "p:peer $function $fields" >"$TRACEFS/kprobe_events"
echo 1 >"$TRACEFS/events/kprobes/peer/enable"
loop_cost
expect_in_ftrace ' peer: '
echo 0 >"$TRACEFS/events/kprobes/peer/enable"
: >"$TRACEFS/kprobe_events"
result kprobe_event "$cost" "Added by a kprobe event with the same fields"
