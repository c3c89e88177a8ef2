# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount

readonly CALLS=100000

# Sets $cost, for a function that does nothing but pass a tracepoint.
pass_cost() {
	timed echo_to /dev/kttest "peek count=$CALLS"
	cost=$(calc "$elapsed / $CALLS - ${untraced-0}")
}

echo_to() {
	echo "$2" >"$1"
}

modprobe kttest
pass_cost
untraced=$cost

echo 1 >"$TRACEFS/events/kttest/enable"
pass_cost
expect_in_ftrace kttest_peeked
echo 0 >"$TRACEFS/events/kttest/enable"
result tracepoint_peer "$cost" "Added by ftrace's own event, with one field"

ktracer -e kttest_peeked -b
pass_cost
ktracer -t --json >status.json
[ "$(sum_cpus records)" = $CALLS ]
result tracepoint "$cost" "Added by a tracepoint, with six arguments"
x86_target "at most 200 for a tracepoint" tracepoint '<=' 200
icount_target "at most half of ftrace's event" tracepoint/tracepoint_peer '<=' 0.5
