# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

result untraced "$BENCH_UNTRACED" "getppid(), untraced"

loop_cost
expect_hits 0
result idle "$cost" "Added by ktracer.ko with no points"
icount_target "none" idle '~' 0 0.5
