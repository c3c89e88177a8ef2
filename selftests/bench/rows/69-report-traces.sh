# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kt-modes: time
# kt-kernels: !(6.1|*-*)

# For the report row: every function, in all tasks, under the same file loop. There must be
# millions of records, or start-up decides the ratio. Each tracer has room for them all and is
# read afterwards, so that neither trace holds its own reader's calls.
workload=(mixed-loop 10)

rm -f "$KT_OUT"/report.{kt,dat}
ktracer -A 5000000 -R -D -N --all-tasks -- "${workload[@]}" >/dev/null
ktracedump -D -o "$KT_OUT/report.kt"
result report_lost "$(ktracer -t --json >status.json && sum_cpus overwritten)" \
	"Records missing from the trace that ktracedump reports on"
ktracer -f

trace-cmd start -p function -b 200000 >/dev/null
"${workload[@]}" >/dev/null
trace-cmd stop
trace-cmd extract -o report.dat >/dev/null 2>&1
cp report.dat "$KT_OUT"
