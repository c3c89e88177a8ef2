#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: 6.12
# kt-full-only: *
#
# No slip destroys a trace file, another file, or a recording that nobody has read.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly PREVIOUS=/var/lib/ktracer/previous.kt

modprobe kttest
ktracer -a kttest_checked -o good.kt -w 'echo burst count=7 >/dev/kttest' 2>/dev/null

# calls_in FILE: how many records of kttest_checked() it holds.
calls_in() {
	ktracedump --format csv "$1" 2>/dev/null | grep -c kttest_checked || true
}

start_with_a_good_trace() {
	rm -f f f.old
	cp good.kt f
}

saving_empty_rings_changes_nothing() {
	start_with_a_good_trace
	exits 1 ktracedump -D -o f
	has "$err" 'no records to save, so f stays'
	cmp good.kt f
	[ ! -e f.old ]
}

# Each of these runs leaves a trace, and the first two have records.
failed_and_empty_runs_never_displace_the_good_trace() {
	start_with_a_good_trace
	printf '#!/bin/sh\r\n' >crlf
	chmod +x crlf
	exits 127 ktracer -o f -w 'echo burst count=1 >/dev/kttest; ./typo'
	exits 127 ktracer -o f -w 'echo burst count=2 >/dev/kttest; ./typo'
	is "$(calls_in f)" 2
	exits 127 ktprof -F 1000 -o f -- ./crlf
	exits 0 ktracer -o f -g 0.01
	exits 0 ktracer -o f -w 'echo burst count=3 >/dev/kttest'
	cmp good.kt f.old
	exits 0 ktracer -o f -g 0.01
	is "$(calls_in f.old)" 3
}

streamed() {
	[ "$(total streamed)" = "$1" ]
}

killed_runs_leave_a_readable_trace_and_the_good_one() {
	local count

	start_with_a_good_trace
	for count in 4 5; do
		ktracer -o f &
		wait_until state_is true true 1
		calls "$count"
		wait_until streamed "$count"
		kill -KILL $!
		not wait $!
	done
	is "$(calls_in f)" 5
	cmp good.kt f.old
}

a_full_disk_keeps_the_good_trace() {
	mkdir small
	mount -t tmpfs -o size=12m none small
	cp good.kt small/f
	exits 125 ktracer -o small/f -w \
		'cat /dev/zero >small/filler; echo burst count=50000 >/dev/kttest'
	has "$err" 'small/f: No space left'
	exits 1 ktracer -Z -o small/f -g 1
	has "$err" 'small/f: No space left'
	cmp good.kt small/f.old
	umount small
}

programs_lists_and_disks_are_refused() {
	cp /bin/true bench
	echo kttest_target >list
	refuses 125 'bench, which is not a trace' -o bench -- ./bench
	refuses 1 'list, which is not a trace' -I list -o list -g 1
	cmp /bin/true bench
	is "$(<list)" kttest_target
	# No driver has this number, which is set aside for experiments.
	mknod disk b 60 0
	refuses 1 'which is a disk' -o disk -g 1
}

# halted N: leaves a halted recording of N calls, and no previous.kt.
halted() {
	rm -f "$PREVIOUS" "$PREVIOUS.old"
	ktracer -Z -b
	calls "$1"
	ktracer -h
}

unread_recording_is_saved_by() {
	halted 9
	exits 0 ktracer "$@"
	has "$err" "^ktracer: saved the previous recording, 9 unread records, to $PREVIOUS"
	is "$(calls_in "$PREVIOUS") $(stat -c %a "$PREVIOUS")" '9 600'
}

triggered_recording_is_saved_with_its_own_list() {
	ktracer -Z -S kttest_target -b
	calls 6
	echo call >/dev/kttest
	exits 0 ktracedump -N
	exits 0 ktracer -L -h -z -a kttest_checked
	has "$err" '7 unread records'
	exits 0 ktracedump "$PREVIOUS"
	has "$out" 'Points: +2 listed; 7 hits.*Stopped by a trigger: kttest_target'
}

read_or_discarded_recordings_are_not_saved() {
	local reader

	for reader in 'ktracedump' 'ktracedump -D -o saved.kt' 'ktracer -Z -A 1000' 'ktracer -b'; do
		halted 3
		$reader >/dev/null
		exits 0 ktracer -A 1000
		is "$err" ""
		[ ! -e "$PREVIOUS" ]
	done
}

recording_stays_if_it_cannot_be_saved() {
	halted 3
	mount -t tmpfs -o size=4k none "${PREVIOUS%/*}"
	refuses 1 'nobody has read.*No space left.*-Z' -A 1000
	is "$(total kept)" 3
	exits 0 ktracer -f -A 1000
	umount "${PREVIOUS%/*}"
}

tap_case saving_empty_rings_changes_nothing
tap_case failed_and_empty_runs_never_displace_the_good_trace
tap_case killed_runs_leave_a_readable_trace_and_the_good_one
tap_case a_full_disk_keeps_the_good_trace
tap_case programs_lists_and_disks_are_refused
tap_case unread_recording_is_saved_by -A 1000
tap_case unread_recording_is_saved_by -o run.kt -g 0.01
tap_case triggered_recording_is_saved_with_its_own_list
tap_case read_or_discarded_recordings_are_not_saved
tap_case recording_stays_if_it_cannot_be_saved
tap_done
