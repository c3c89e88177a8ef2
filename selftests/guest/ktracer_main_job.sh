#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(*-arm64)
#
# From a function list to a report read elsewhere, with every function and a real benchmark.
. "$KT_SRC/selftests/lib/ktracer.sh"

main_job() {
	local before points hooks

	ktracer -I - <<<'vfs_read, vfs_write'
	state_is true true 2
	has "$(ktracer -A 20000 -R -t)" 'Points: +([0-9]+)'
	points=${BASH_REMATCH[1]}
	read -r hooks _ </sys/kernel/tracing/dyn_ftrace_total_info
	[ "$points" -gt $((hooks * 9 / 10)) ]
	hackbench -g 1 -f 2 -l 10

	ktracer -r 20 >removed
	is "$(grep -c '# [1-9][0-9]* hits' removed)" 20
	sort -c -s -t '#' -k 2,2nr removed
	state_is true true $((points - 20))
	before=$(total hits)
	hackbench -g 1 -f 2 -l 10
	ktracer -h
	[ "$(total hits)" -gt "$before" ]
	is "$(hooked)" 0

	ktracedump -D -o run.kt
	before=$(total kept)
	rmmod ktracer
	setpriv --reuid 65534 ktracedump --format csv -j0 -J Comm -J Function - <run.kt >report
	is "$(wc -l <report)" $((before + 1))
	grep -qx 'hackbench,vfs_write' report
}

tap_case main_job
tap_done
