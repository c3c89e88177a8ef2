#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-full-only: *-arm64
# kt-once: *
#
# Our commands leave themselves out of records and counts.
. "$KT_SRC/selftests/lib/ktracer.sh"

# Only a reader of /proc/kallsyms calls this, and our commands are the only such readers here.
reading_symbols_leaves_no_trace() {
	ktracer -f -a kallsyms_open -b
	ktracer --list >/dev/null
	ktracedump >/dev/null
	ktprof --by kstack 0.01 >/dev/null 2>&1
	is "$(total hits) $(total records)" '0 0'
	: </proc/kallsyms
	is "$(total hits) $(total records)" '1 1'
}

# The command's first address space is a copy of ktracer's, which its exec frees.
command_is_recorded_from_the_end_of_its_exec() {
	exits 0 ktracer -f -a exit_mmap -D '--format csv -j0 -J Comm -J Function' -- true
	is "$out" $'Comm,Function\ntrue,exit_mmap'
	is "$(total hits)" 1
}

tap_case reading_symbols_leaves_no_trace
tap_case command_is_recorded_from_the_end_of_its_exec
tap_done
