# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: smp
# kt-kernels: !(6.1|*-*)

# Every function, streamed under hackbench, with the same buffer memory for both tracers.
workload=(hackbench -g 2 -l 40)

ktracer -R -h -A "$RING_RECORDS"
/usr/bin/time -f %M -o short-peak ktracer -o run.kt --all-tasks -- hackbench -g 2 -l 10 >/dev/null
# For the drain row.
cp run.kt "$KT_OUT/hackbench.kt"
/usr/bin/time -f %M -o peak ktracer -o run.kt --all-tasks -- "${workload[@]}" >/dev/null
ktracer -t --json -f >status.json
result stream_records "$(sum_cpus records)" "Records from hackbench, streamed by ktracer -o"
result stream_lost "$(sum_cpus dropped)" "Of those, lost"
target "none lost" stream_lost '<=' 0
result stream_bytes "$(calc "$(stat -c %s run.kt) / $(sum_cpus streamed)")" \
	"File size, bytes a record"
target "at most 8 bytes" stream_bytes '<=' 8
result stream_memory "$(calc "$(<peak) / 1024")" "ktracer's peak memory, with the mapped rings, MiB"
target "under 200 MiB" stream_memory '<=' 200
result short_memory "$(calc "$(<short-peak) / 1024")" "The same in a run a quarter as long, MiB"
target "flat, within 10%" stream_memory/short_memory '<=' 1.1

trace_cmd_record stream "$RING_KIB" "${workload[@]}"
result peer_lost "$peer_lost" "Records from hackbench, lost by trace-cmd record"
