# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: smp
# kt-kernels: 6.12

# For the report row: every function, in all tasks, under the same workload. There must be
# millions of records, or start-up decides the ratio, so trace-cmd gets room for them all.
workload=(hackbench -g 2 -l 30)

rm -f "$KT_OUT"/report.{kt,dat}
ktracer -R -h -A $((4 * RING_RECORDS))
ktracer -o run.kt --all-tasks -- "${workload[@]}" >/dev/null
cp run.kt "$KT_OUT/report.kt"
reset_guest
trace_cmd_record report $((6 * RING_KIB)) "${workload[@]}"
result report_peer_lost "$peer_lost" "Records missing from the trace that trace-cmd reports on"
