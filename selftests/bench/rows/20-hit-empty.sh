# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

insmod "$KT_MODULES/ktempty.ko" "filter=$GETPPID"
grep -q _sys_getppid "$TRACEFS/enabled_functions"
loop_cost
result empty "$cost" "Added by an empty ftrace callback"
