# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

ktracer -a "$GETPPID" --global jiffies --global nr_threads:4 --global total_forks \
	--global max_threads:4 -b
loop_cost
expect_hits 1
result globals "$cost" "Added by a hit with four globals"
x86_target "at most 150 with globals" globals '<=' 150
