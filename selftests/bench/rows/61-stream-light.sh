# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: smp
# kt-kernels: !(6.1|*-*)

# A stream that trace-cmd can keep up with, and that is several times as long as our rings.
workload=(mixed-loop 40)
functions=('vfs_*' 'ksys_*' 'pipe_*' 'shmem_*')

ktracer "${functions[@]/#/-a}" -A "$RING_RECORDS" -o run.kt -- \
	sh -c "${workload[*]} && cat /proc/\$PPID/task/*/comm >threads" >/dev/null
ktracer -t --json -f >status.json
result light_records "$(sum_cpus records)" "Records from a few functions in a loop, streamed"
result light_lost "$(sum_cpus dropped)" "Of those few, lost"
result readers "$(grep -c kt-reader threads)" "Reader threads"
target "one for each CPU" readers '>=' "$(nproc)"

trace_cmd_record stream-light "$RING_KIB" "${functions[@]/#/-l}" "${workload[@]}"
result light_peer_lost "$peer_lost" "Records from the same, lost by trace-cmd record"
[ "$peer_lost" != 0 ] || target "no loss where trace-cmd has none" light_lost '<=' 0
