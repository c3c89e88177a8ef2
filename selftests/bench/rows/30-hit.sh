# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

ktracer -a "$GETPPID" -b
loop_cost
expect_hits 1
result hit "$cost" "Added by a recorded hit"
if [[ $KT_KERNEL = *-arm64 ]]; then
	icount_target "at least 4 times cheaper than ftrace" ftrace/hit '>=' 4
	# The other targets are stated in x86-64 instructions.
	icount_target() { :; }
fi
icount_target "at most 110" hit '<=' 110
icount_target "at least 5 times cheaper than ftrace" ftrace/hit '>=' 5

ktracer -p "$BASHPID"
loop_cost
expect_hits 1
result selected "$cost" "Added by a recorded hit in a selected task"
icount_target "at most 130" selected '<=' 130
icount_target "at least 4 times cheaper than ftrace" ftrace/selected '>=' 4

# A process that is no relation.
sleep infinity &
ktracer -p all -p $!
loop_cost
kill $!
expect_hits 0
result unselected "$cost" "Added by a hit in an unselected task"
icount_target "at most 65" unselected '<=' 65
