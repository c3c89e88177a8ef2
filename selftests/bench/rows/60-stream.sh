# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: smp

# Every function, streamed under hackbench, with the same buffer memory for both tracers.
workload=(hackbench -g 2 -l 40)
ring_records=65536 ring_kib=7936

sum() {
	jq "[.cpus[].$1] | add" status.json
}

ktracer -R -h -A "$ring_records"
/usr/bin/time -f %M -o peak ktracer -o run.kt --all-tasks -- "${workload[@]}" >/dev/null
ktracer -t --json >status.json
ktracer -f
result stream_records "$(sum records)" "Records from hackbench, streamed by ktracer -o"
result stream_lost "$(sum dropped)" "Of those, lost"
result stream_bytes "$(calc "$(stat -c %s run.kt) / $(sum streamed)")" "File size, bytes a record"
target "at most 16 bytes" stream_bytes '<=' 16
result stream_memory "$(calc "$(<peak) / 1024")" "ktracer's peak memory, with the mapped rings, MiB"
target "under 200 MiB" stream_memory '<=' 200

trace-cmd record -p function -b "$ring_kib" -o run.dat "${workload[@]}" >/dev/null 2>&1
trace-cmd report --stat run.dat >stat.txt
peer_lost=$(awk '/^(overrun|dropped events):/ { n += $NF } END { print n + 0 }' stat.txt)
peer_read=$(awk '/^read events:/ { n += $NF } END { print n }' stat.txt)
result peer_records "$((peer_read + peer_lost))" "Records from hackbench, by trace-cmd record"
result peer_lost "$peer_lost" "Of those, lost by trace-cmd"
[ "$peer_lost" != 0 ] || target "ktracer loses none where trace-cmd loses none" stream_lost '<=' 0
