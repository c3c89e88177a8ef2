#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The cost that ktracer states, against the slowdown that a workload really suffers.
# kt-kernels: !(6.1|*-*)
# kt-vm: --icount
# kt-once: *
# kt-full-only: *
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly BATCHES=8
readonly POINTS='*_sys_*,vfs_*,ksys_*,security_*,_raw_*,__rcu_*,__cond_resched,up_*,down_*'
# Each is at the instruction after the hook, which follows an ENDBR.
readonly OFFSETS='__rcu_read_lock+9,vfs_read+9,vfs_write+9,kmem_cache_free+9'

total_ns() {
	local ns sum=0

	while read -r ns; do
		sum=$((sum + ns))
	done
	echo "$sum"
}

# The nanoseconds that the workload takes.
workload() {
	total_ns <<<"$(mixed-loop "$BATCHES")"
}

# figure KEY: the whole part of a number in $json.
figure() {
	has "$json" "\"$1\":([0-9]+)"
	echo "${BASH_REMATCH[1]}"
}

# near STATED TRUE: within 20%.
near() {
	echo "stated $1, suffered $2" | tee -a figures
	[ $(($1 * 10)) -ge $(($2 * 8)) ] && [ $(($1 * 10)) -le $(($2 * 12)) ]
}

is_unknown_before_a_start() {
	status_has '"cost":null'
}

is_right_with_plain_records() {
	local traced start elapsed

	ktracer -a "$POINTS" -b
	ktracer -Z
	start=${EPOCHREALTIME/./}
	traced=$(workload)
	json=$(ktracer -t --json)
	elapsed=$(((${EPOCHREALTIME/./} - start) * 1000))
	near "$(figure ns)" $((traced - untraced))
	# Tracing was on for longer than the workload ran, and time leaps when this guest waits.
	[ $((($(figure busiest_percent) + 1) * elapsed)) -ge $((80 * (traced - untraced))) ]
	[ $(($(figure busiest_percent) * traced)) -le $((120 * (traced - untraced))) ]
}

# Had the earlier hits been charged at the new price, the total would jump.
is_right_across_a_change_to_globals() {
	local traced before price hits

	hits=$(total hits)
	json=$(ktracer -t --json) before=$(figure ns) price=$(figure hit_ns)
	json=$(ktracer --global jiffies_64:8 --global max_pfn:8 -t --json)
	[ "$(figure hit_ns)" -gt $((price * 13 / 10)) ]
	near "$(figure ns)" $((before + ($(figure hits) - hits) * price))

	before=$(figure ns)
	traced=$(workload)
	json=$(ktracer -t --json)
	near $(($(figure ns) - before)) $((traced - untraced))
}

# states_the_slowdown PRICE PERCENT OPTION...: with those alone, which bring in that price. It
# is more than PERCENT of a hit's.
states_the_slowdown() {
	local traced

	ktracer -h -z -Z "${@:3}" -b
	traced=$(workload)
	json=$(ktracer -t --json)
	[ "$(figure "$1")" -gt $(($(figure hit_ns) * $2 / 100)) ]
	near "$(figure ns)" $((traced - untraced))
}

is_right_with_wrapped_returns() {
	states_the_slowdown wrap_ns 50 --no-global --returns \
		'*_sys_*,vfs_*,ksys_*,security_*,_raw_*,__rcu_*,__cond_resched,up_*,down_*'
}

is_right_with_kretprobes() {
	without_btf states_the_slowdown return_ns 100 --no-global --returns 'vfs_*,ksys_*'
}

is_right_with_locks() {
	states_the_slowdown lock_ns 100 -a 'vfs_*' --locks
}

# holds NAME: against a workload that took $traced. It is right within 20%, or one point.
holds() {
	local lost=$((traced - untraced)) stated error times

	json=$(ktracer -t --json)
	stated=$(figure ns) error=$((stated > lost ? stated - lost : lost - stated))
	has "$json" '"slowdown":([0-9]+)\.([0-9]{3})'
	times=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
	echo "$1: stated $stated, suffered $lost; thousandths as long: stated $times," \
		"suffered $((1000 * traced / untraced))" | tee -a figures
	[ $((error * 5)) -le "$lost" ] || [ $((error * 100)) -le "$traced" ]
	error=$((times * untraced / 1000 - traced))
	[ $((${error#-} * 5)) -le "$traced" ]
}

# run_holds NAME OPTION...: for a run of the workload with those options alone.
run_holds() {
	ktracer -f "${@:2}" -- mixed-loop "$BATCHES" >batches 2>said
	traced=$(total_ns <batches)
	holds "$1"
}

is_right_for_a_stream() {
	run_holds stream -a "$POINTS" -o run.kt
	[ $(($(figure readers_ns) * 2)) -gt "$(figure hooks_ns)" ]
	has "$(ktracedump -N run.kt)" 'work took about [1-9].*not counting cache effects'
}

is_right_for_a_stream_with_returns_and_a_counter() {
	run_holds 'returns, counter' --returns 'vfs_*,ksys_*,security_*' --pmu cpu-clock -o run.kt
}

# Reading half of a default ring is a quarter of this run's cost, and the workload's own clock
# would miss it if it came after the last batch.
is_right_with_locks_alone() {
	run_holds locks --locks -A 8192 -o run.kt
}

is_right_with_a_profile() {
	run_holds profile --profile 5000 -o run.kt
	[ "$(figure samples_ns)" -gt 0 ]
}

# A new kprobe is a breakpoint until the kernel makes it a jump. Were that to happen while the
# workload starts, the stated cost would have slow hits that the workload's own clock misses.
await_jumps() {
	while grep -E '\+0x9 *$' /sys/kernel/debug/kprobes/list >/dev/null; do
		sleep 0.05
	done
}

is_right_with_kprobes() {
	ktracer -f -a "$OFFSETS" -b
	await_jumps
	ktracer -Z
	traced=$(workload)
	holds kprobes
}

is_right_with_probes_and_tracepoints() {
	ktracer -f --probe '__rcu_read_lock jiffies arg0 if current' --probe 'vfs_* arg2 if arg2 > 99' \
		--probe 'ksys_* arg0 if duration > 1ms' -b
	ktracer -Z
	traced=$(workload)
	holds probes
	ktracer -f -e 'kmem:*' -b
	ktracer -Z
	traced=$(workload)
	holds tracepoints
}

is_right_outside_a_root() {
	ktracer -f -a "$POINTS" --graph do_sys_times -b
	ktracer -Z
	traced=$(workload)
	holds graph
}

# unselected_holds NAME OPTION...: while a process that does nothing is the only one selected.
unselected_holds() {
	ktracer -f "${@:2}" -p 2 -b
	await_jumps
	ktracer -Z
	traced=$(workload)
	holds "$1"
	is "$(total hits)" 0
}

is_right_in_an_unselected_task() {
	unselected_holds unselected -a "$POINTS"
	unselected_holds 'unselected, locks and kprobes' -a "$OFFSETS" -a 'vfs_*' --locks
}

workload >/dev/null
untraced=$(workload)
tap_case is_unknown_before_a_start
tap_case is_right_with_plain_records
tap_case is_right_across_a_change_to_globals
tap_case is_right_with_wrapped_returns
tap_case is_right_with_kretprobes
tap_case is_right_with_locks
tap_case is_right_for_a_stream
tap_case is_right_for_a_stream_with_returns_and_a_counter
tap_case is_right_with_locks_alone
tap_case is_right_with_a_profile
tap_case is_right_with_kprobes
tap_case is_right_with_probes_and_tracepoints
tap_case is_right_outside_a_root
tap_case is_right_in_an_unselected_task
tap_diag "$(<figures)"
tap_done
