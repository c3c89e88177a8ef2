#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Tracepoints, against the test module and ftrace's own events.
# kt-full-only: *-arm64
# kt-once: *-arm64 6.*
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly TRACEFS=/sys/kernel/tracing

rows() {
	ktracedump --format csv -j0 -J "$@" | sed 1d
}

every_field_is_true_also_beside_ftrace() {
	ktracer -f -e kttest:kttest_peeked -a kttest_peek -b
	echo 'peek result=1 locks=2' >/dev/kttest
	echo 'peek result=7 in=irq count=2' >/dev/kttest
	echo 1 >"$TRACEFS/events/kttest/enable"
	echo 'peek result=8' >/dev/kttest
	echo 0 >"$TRACEFS/events/kttest/enable"
	is "$(rows Type,Module,Function,arg -f Type::event | tr '\n' ' ')" "$(
		printf 'event,kttest,kttest_peeked,%s,0x2,0x3,0x4,0x5,0x6 ' 0x1 0x7 0x7 0x8)"
	is "$(rows Caller -f Type::event -f arg0::0x[17] | sort -u)" kttest_peek
	# The tracepoint is the first thing in its function.
	is "$(rows SpnD,TPR -f Type::event)" "$(rows SpnD,TPR -f Type::entry)"
	has "$(ktracer --list)" 'kttest_peeked%event +# 4 hits'
}

they_are_points_like_any_other() {
	exits 1 ktracer -f --returns kttest_peeked
	has "$err" 'it is a tracepoint'
	exits 1 ktracer -e sched_swich
	has "$err" 'no such tracepoint; did you mean sched_switch'
	ktracer -f -e kttest -e 'sched:sched_process_f*' -r 'sched_process_*' -S kttest_peeked -b
	state_is true true 1
	echo 'peek count=3' >/dev/kttest
	is "$(rows Function,Note)" kttest_peeked,trigger
}

a_module_leaves_while_its_tracepoint_is_traced() {
	ktracer -f -e kttest_peeked -b
	echo 'peek' >/dev/kttest
	rmmod kttest
	modprobe kttest
	has "$(rows Function)" '^kttest_peeked$'
}

block_requests_are_those_that_ftrace_sees() {
	local fields='sector=rq->__sector bytes=rq->__data_len'

	modprobe loop
	truncate -s 8M disk
	device=$(losetup -f --show disk)
	echo 1 | tee "$TRACEFS"/events/block/block_rq_{issue,complete}/enable >/dev/null
	ktracer -f --probe "block:block_rq_issue $fields" --probe "block:block_rq_complete $fields" \
		-a blkdev_fsync -b
	: >"$TRACEFS/trace"
	dd if=/dev/zero of="$device" bs=8k seek=5 count=2 oflag=direct conv=fsync status=none
	ktracer -h
	echo 0 >"$TRACEFS/events/block/enable"
	losetup -d "$device"
	is "$(rows Function,sector,bytes -f bytes::^[1-9])" "$(
		awk 'match($0, /(block_rq_[a-z]+): .* ([0-9]+) \+ ([1-9][0-9]*) /, found) {
			print found[1] "," found[2] "," found[3] * 512 }' "$TRACEFS/trace")"
	# Unlike kttest's, this one's iterator is not inlined. On x86-64 a shared one is the caller.
	[ "$HOSTTYPE" != aarch64 ] ||
		is "$(rows Caller -f Function::block_rq_issue | sort -u)" blk_mq_start_request
	has "$(rows Function,SymArg0,sector)" \
		'block_rq_issue,rq=0x[0-9a-f]+,80.*block_rq_complete,.*,96.*blkdev_fsync,filp='
}

modprobe kttest
tap_case every_field_is_true_also_beside_ftrace
tap_case they_are_points_like_any_other
tap_case a_module_leaves_while_its_tracepoint_is_traced
if [ ! -e /sys/kernel/btf/vmlinux ]; then
	tap_skip "block requests" "this kernel lacks CONFIG_DEBUG_INFO_BTF"
elif ! modinfo -n loop 2>/dev/null | grep -q '\.ko'; then
	tap_skip "block requests" "this kernel has no loop module (CONFIG_BLK_DEV_LOOP=m)"
else
	tap_case block_requests_are_those_that_ftrace_sees
fi
tap_done
