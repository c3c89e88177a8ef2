#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The cost that ktracer states, against the slowdown that a workload really suffers.
# kt-kernels: !(6.1|*-*)
# kt-vm: --icount
# kt-once: *
. "$KT_SRC/selftests/lib/ktracer.sh"

# The nanoseconds that the workload takes.
workload() {
	local ns sum=0

	for ns in $(mixed-loop 8); do
		sum=$((sum + ns))
	done
	echo "$sum"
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

	ktracer -a '*_sys_*,vfs_*,ksys_*,security_*,_raw_*,__rcu_*,__cond_resched,up_*,down_*' -b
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

workload >/dev/null
untraced=$(workload)
tap_case is_unknown_before_a_start
tap_case is_right_with_plain_records
tap_case is_right_across_a_change_to_globals
tap_case is_right_with_wrapped_returns
tap_case is_right_with_kretprobes
tap_case is_right_with_locks
tap_diag "$(<figures)"
tap_done
