#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: 6.12-arm64 *-rt
#
# A kernel whose spinlocks cannot be tracked says why, and shows no false depth.
. "$KT_SRC/selftests/lib/tap.sh"

reason=inlines
[ "$KT_KERNEL" != 6.12-rt ] || reason=PREEMPT_RT

modprobe kttest
run ktracer -a kttest_target --locks -b
tap_is "--locks fails" "$status" 1
tap_like "and gives the reason" "$err" "unavailable.*$reason"

ktracer -a kttest_target --no-locks -b
echo 'call locks=2' >/dev/kttest
ktracer -h
ktracedump -o t.kt
run ktracedump --format csv -j0 -J SpnD,SpnKind,Locks t.kt
tap_is "the depth is unknown, not 0" "${out##*$'\n'}" ",none,"
run ktracedump --locks t.kt
tap_like "the view gives the reason too" "$status $err" "^1 .*$reason"
run ktracedump -N t.kt
tap_like "the header says so" "$out" "SpnD: +unavailable"
tap_done
