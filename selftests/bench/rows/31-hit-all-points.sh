# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time

# CPU time, since the clock also runs while the guest waits.
TIMEFORMAT='%U + %S'
{ time ktracer -R 2>&3; } 3>&2 2>seconds
# The loop now meets several points in each call, so its cost is shared among the hits counted.
loop_cost
ktracer -h
result all_hits "$hits" "Hits in one getppid() with every function traced"
result all "$(calc "$cost / $hits")" "Added by each of those hits"
icount_target "as with one point, within 10%" all/hit '~' 1 0.1
result trace_all "$(calc "($(<seconds)) * 1000")" "The whole of ktracer -R, millions"
icount_target "at most 1,500 million" trace_all '<=' 1500
