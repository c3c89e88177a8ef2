# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

ktracer -a "$GETPPID" -b
loop_cost
expect_hits 1
result hit "$cost" "Added by a recorded hit"
icount_target "at most a fifth of ftrace's" hit/ftrace '<=' 0.2
x86_target "at most 70" hit '<=' 70

ktracer -p "$BASHPID"
loop_cost
expect_hits 1
result selected "$cost" "Added by a recorded hit in a selected task"
x86_target "at most 70 when selected" selected '<=' 70

# A process that is no relation.
sleep infinity &
ktracer -p all -p $!
loop_cost
kill $!
expect_hits 0
result unselected "$cost" "Added by a hit in an unselected task"
x86_target "at most 20 when unselected" unselected '<=' 20
