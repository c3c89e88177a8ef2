#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# --contention against the test module's waits. Each has bounds that hold at any speed.
#
# kt-once: *
. "$KT_SRC/selftests/lib/ktracer.sh"

# The clocks of the trace and of the truth are read a little apart.
readonly SLACK_PERCENT=2

contend() {
	echo "contend lock=$1 us=5000 cpu=1" >/dev/kttest
}

# waits SOURCE: each wait of kttest_waiter(), as Lock,LockKind,Function,LockWaitNSec.
waits() {
	ktracedump --format csv -j0 -J Lock,LockKind,Function,LockWaitNSec -f Type::waited \
		-f 'Caller::^kttest_waiter$' -f 'Lock:v:\+|^(0x|pi_lock|rq_lock)' "$1" | sed 1d
}

every_kind_of_wait_is_named_and_timed() {
	local wanted=(
		mutex 'kttest_mutex,(mutex,_*mutex_lock|rtmutex,_*rt_mutex_)'
		read 'kttest_rwsem,rwsem,.*(down|rwbase)_read'
		write 'kttest_rwsem,rwsem,.*(down|rwbase)_write'
		percpu 'kttest_percpu,percpu-rwsem,_*percpu_down_read'
		semaphore 'kttest_semaphore,semaphore,_*down'
		rtmutex 'kttest_rtmutex,rtmutex,_*rt_mutex_'
		mmap 'mmap_lock,rwsem,.*(down|rwbase)_write'
	) got truths i

	# The holder of a lock that spins cannot tell on PREEMPT_RT whether anybody waits.
	[[ $KT_KERNEL = *-rt ]] || wanted+=(rwlock 'kttest_rwlock,rwlock,.*write_lock')
	ktracer -f --contention -p "$BASHPID" -b
	for ((i = 0; i < ${#wanted[@]}; i += 2)); do
		contend "${wanted[i]}"
	done
	ktracer -h
	mapfile -t truths </dev/kttest
	ktracedump -o all.kt
	mapfile -t got < <(waits all.kt)
	printf '%s\n' "${got[@]}" "${truths[@]}"
	is "${#got[@]}" "${#truths[@]}"
	for i in "${!got[@]}"; do
		has "${got[i]}" "^${wanted[2 * i + 1]}"
		has "${truths[i]}" 'ns_min=([0-9]+) ns_max=([0-9]+)'
		((${got[i]##*,} * 100 >= BASH_REMATCH[1] * (100 - SLACK_PERCENT)))
		((${got[i]##*,} * 100 <= BASH_REMATCH[2] * (100 + SLACK_PERCENT)))
	done
	has "$(ktracedump --locks=all all.kt)" $'\nkttest_rwsem +rwsem +both +2 '
}

the_caller_is_seen_through_wrapped_calls() {
	ktracer -f --contention -p "$BASHPID" --returns 'kttest_waiter,down_write' -b
	contend write
	ktracer -h
	cat /dev/kttest
	has "$(waits -D)" '^kttest_rwsem,rwsem,[^,]*(down|rwbase)_write[^,]*,[0-9]+$'
}

a_hold_leaves_out_its_wait() {
	local row held waited

	ktracer -f --contention --locks -p "$BASHPID" -b
	contend rwlock
	ktracer -h
	has "$(</dev/kttest)" 'ns_min=([0-9]+)'
	waited=${BASH_REMATCH[1]}
	row=$(ktracedump --locks --format csv -f Lock::^kttest_rwlock$ | grep ^lock,)
	has "$row" '^lock,kttest_rwlock,1,1,([0-9]+),.*,rwlock,write,1,([0-9]+),'
	held=${BASH_REMATCH[1]}
	((BASH_REMATCH[2] * 100 >= waited * (100 - SLACK_PERCENT)))
	waited=${BASH_REMATCH[2]}
	# Both lie between the lock record and the unlock record, so they cannot overlap.
	mapfile -t row < <(ktracedump --format csv -j0 -J AbsSec -f Lock::^kttest_rwlock$ | tr -d .)
	(((held + waited) * 100 <= (10#${row[-1]} - 10#${row[1]}) * (100 + SLACK_PERCENT)))
}

other_tasks_and_a_setting_that_is_off_record_nothing() {
	ktracer -f --contention -p 1 -b
	contend mutex
	ktracer --no-contention -a kttest_target -p all
	contend mutex
	ktracer -h
	cat /dev/kttest
	is "$(waits -D)" ""
}

modprobe kttest
taskset -pc 0 $$ >/dev/null
tap_case every_kind_of_wait_is_named_and_timed
tap_case the_caller_is_seen_through_wrapped_calls
# Locks cannot be tracked on every kernel.
! ktracer --dry-run --locks >/dev/null 2>&1 || tap_case a_hold_leaves_out_its_wait
tap_case other_tasks_and_a_setting_that_is_off_record_nothing
tap_done
