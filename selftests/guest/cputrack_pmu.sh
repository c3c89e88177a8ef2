#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: *-arm64
# kt-vm: --icount
# kt-once: *-arm64
#
# cputrack on an emulated PMU with six counters, where a cycle is an instruction.
. "$KT_SRC/selftests/lib/cputrack.sh"

# The Kth thread runs 4,000,000 K instructions, and a few thousand to start and end.
threads_count_their_own_cycles_and_instructions() {
	local lwp event cycles instructions seen=0

	track 0 -c pic0=Cycle_cnt,pic1=Instr_cnt cputrack-target threads=3 spin=2000000
	while read -r _ lwp event cycles instructions; do
		[ "$event" = lwp_exit ] || continue
		near "$cycles" $(((lwp - 1) * 4000000)) 20000
		near "$instructions" $(((lwp - 1) * 4000000)) 20000
		seen=$((seen + 1))
	done <<<"$out"
	is "$seen" 3
	near "$(fields exit 5)" 24000000 500000
}

# 8 is the architecture's number for retired instructions.
modes_add_up() {
	local user kernel

	set_sysctl "$PARANOID" 1
	track 0 -t -c inst_retired,inst_retired,nouser1,sys1,0x8,sys2 \
		cputrack-target spin=5000000 touch=1000
	has "$out" '^ +time lwp +event +%tick +pic0 +pic1 +pic2 '
	user=$(fields exit 5) kernel=$(fields exit 6)
	near "$user" 10000000 500000
	[ "$kernel" -gt 500000 ]
	near "$(fields exit 7)" $((user + kernel)) $((kernel / 10))
	near "$(fields exit 4)" $((user + kernel)) $((kernel / 10))
}

sets_share_the_work_between_them() {
	track 0 -T 0.01 -c instructions -c cycles cputrack-target spin=20000000
	near "$(($(fields exit 4 | tr ' ' +)))" 40000000 1000000
	[[ $out != *scaled* ]]
}

multiplexed_count_is_scaled_and_marked() {
	track 0 -c instructions cputrack-target share=6 spin=30000000
	has "$out" 'exit +[0-9]+  # pic0 scaled$'
	near "$(fields exit 4)" 60000000 6000000
}

count_that_never_ran_is_not_zero() {
	track 0 -T 0.01 -c instructions cputrack-target hog=6 spin=20000000
	has "$out" 'tick +-  # pic0 not counted'
}

too_many_counters() {
	track 1 -c "$(printf 'instructions,%.0s' {1..7})" cputrack-target say=ran
	has "$err" 'too many counters.*first 6.*several -c'
	is "$out" ""
}

help_lists_what_this_cpu_counts() {
	track 0 -h
	has "$out" 'interface: armv8.*Cycle_cnt'
}

tap_case threads_count_their_own_cycles_and_instructions
tap_case modes_add_up
set_sysctl "$PARANOID" 2
tap_case sets_share_the_work_between_them
tap_case multiplexed_count_is_scaled_and_marked
tap_case count_that_never_ran_is_not_zero
tap_case too_many_counters
tap_case help_lists_what_this_cpu_counts
tap_case setuid_program_keeps_its_privileges
tap_done
