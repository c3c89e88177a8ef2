#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154,SC2317 # run() sets $out and $err, and tap_case calls the cases.
#
# The sampling commands, all beside one function trace, and then ktracer's own samples.
# kt-once: !(*-arm64) *-arm64
# kt-full-only: *
. "$KT_SRC/selftests/lib/samples.sh"

modprobe kttest
ktracer -a kttest_checked -b

# busy_tenths PID: how many CPUs' worth of samples it got while it lived, in tenths. Each CPU's
# share is taken on its own, as an emulator's CPUs miss different numbers of samples.
busy_tenths() {
	awk -F, -v pid="$1" '
		NR == FNR && $2 == pid && $3 == "walker" { last = FNR; if (!first) first = FNR }
		NR != FNR && FNR >= first && FNR <= last { all[$1]++; busy[$1] += $2 == pid }
		END { for (cpu in all) sum += busy[cpu] / all[cpu]; printf "%.0f\n", 10 * sum }
	' rows.csv rows.csv
}

cpuwalk_prints_what_its_file_holds() {
	local cpuwalk parallel serial

	cpuwalk -o walk.kt >walk.txt &
	cpuwalk=$!
	await_banner walk.txt
	calls 2
	walkers parallel 1 &
	parallel=$!
	wait "$parallel"
	walkers serial 1 &
	serial=$!
	wait "$serial"
	kill -INT "$cpuwalk"
	wait "$cpuwalk"

	is "$(<walk.txt)" "Sampling... Hit Ctrl-C to end."$'\n'"$(ktracedump --cpuwalk walk.kt)"
	has "$(<walk.txt)" 'CMD: walker'
	echo "$parallel $serial" >pids
}

parallel_threads_fill_the_cpus_and_serialised_ones_do_not() {
	local cpus parallel serial

	cpus=$(nproc)
	read -r parallel serial <pids
	has "$(<walk.txt)" "PID: $parallel +CMD: walker"
	has "$(<walk.txt)" "PID: $serial +CMD: walker"
	ktracedump --format csv -j0 -J Cpu -J PID -J Comm walk.kt >rows.csv
	between "$(busy_tenths "$parallel")" $((cpus * 7)) $((cpus * 10)) "$(<walk.txt)"
	between "$(busy_tenths "$serial")" 1 $((10 + cpus * 2)) "$(<walk.txt)"
}

# dd touches each page of its buffer once: 4,096 faults, and those of its start.
llcstat_counts_the_events_that_it_is_given() {
	local llcstat faults

	llcstat --events page-faults,major-faults -c 8 -t 600 -o cache.kt >cache.txt &
	llcstat=$!
	await_banner cache.txt
	calls 3
	echo never >/sys/kernel/mm/transparent_hugepage/enabled || true
	dd if=/dev/zero of=/dev/null bs=16M count=1 status=none
	kill -INT "$llcstat"
	wait "$llcstat"
	is "$(head -n 1 cache.txt)" "Running for 600 seconds or hit Ctrl-C to end."
	is "$(sed 1d cache.txt)" "$(ktracedump --llcstat --tid cache.kt)"
	faults=$(awk '$3 == "dd" { n += $5 } END { print n + 0 }' cache.txt)
	between "$faults" 4080 4400 "$(<cache.txt)"
	has "$(tail -n 1 cache.txt)" '^Total References: [0-9]+ Total Misses: [0-9]+ Hit Rate: '
}

llcstat_samples_the_cache_or_says_why_not() {
	run llcstat 0.1
	if [ "$status" = 0 ]; then
		has "$out" 'Total References: [1-9]'
	else
		is "$status:$out" 1:
		has "$err" '^llcstat: .*(LLC|L2|cache)-(references|misses)'
	fi
}

kernel_stacks_lead_from_the_program() {
	calls 5
	exits 0 ktprof -F 997 --format folded -- dd if=/dev/urandom of=/dev/null bs=1M count=16
	between "$(share '^dd;[^[]*read[^[]*;ksys_read;vfs_read;' "$out")" 30 100 "$out"
}

ktprof_counts_by_program_process_and_kernel_stack() {
	dd if=/dev/urandom of=/dev/null bs=1M &
	exits 0 ktprof -F 997 0.3
	has "$out" $'\n  dd +[0-9]+\n'
	is "${err%%$'\n'*}" "Sampling at 997 Hz..."
	exits 0 ktprof -F 997 --by pid --format csv 0.3
	has "$out" "^PID,Comm,Samples,Percent.*"$'\n'"$!,dd,"
	exits 0 ktprof -F 997 --by kstack -p $! 0.3
	kill $!
	has "$out" 'vmlinux`vfs_read\+0x'
}

only_data_goes_to_standard_output() {
	exits 0 cpuwalk --format csv 0.1
	is "${out%%$'\n'*}" PID,Comm,Cpu,Samples
	has "$err" '^Sampling\.\.\.'
	ktprof -F 997 -o - -- sh -c 'echo said' >piped.kt 2>said
	has "$(<said)" said
	exits 0 ktracedump --profile exec piped.kt
}

timers() {
	grep -c perf_swevent_hrtimer /proc/timer_list || true
}

# One that is firing is not in the list, so a single look can come up short.
every_cpu_has_a_timer() {
	[ "$(timers)" = "$(nproc)" ]
}

killed_command_leaves_nothing() {
	local users

	users=$(</sys/module/ktracer/refcnt)
	ktprof --by ustack 2>banner &
	await_banner banner
	wait_until every_cpu_has_a_timer
	kill -KILL $!
	wait $! || true
	wait_until grep -qx "$users" /sys/module/ktracer/refcnt
	is "$(timers)" 0
}

function_trace_was_not_disturbed() {
	state_is true true 1
	is "$(total hits) $(total records)" "10 10"
}

# Nothing but a sampler calls these meanwhile.
sampler_stays_out_of_the_trace() {
	ktracer -f -a copy_from_user_nofault --profile 997 --sample context-switches \
		-D '--format csv -j0 -J Type -J Event -J TPR -J Function -J Caller -J Stack' \
		-- sh -c 'sleep 0.1; hotcold 1000 >&2' >rows.csv
	not grep -m 3 ^entry rows.csv
	grep -q '^sample,.*hot,hot_caller' rows.csv
	grep -q 'nanosleep.*schedule' rows.csv
	has "$(ktracer -t)" 'Sampling: 997 Hz, every 1 context-switches.*tracer itself, and skipped'
	is "$(total hits)" 0
}

samplers_follow_a_cpu_down_and_up() {
	local cpu1=/sys/devices/system/cpu/cpu1/online

	echo 0 >"$cpu1"
	ktracer -z -Z -b
	echo 1 >"$cpu1"
	echo 0 >"$cpu1"
	echo 1 >"$cpu1"
	ktracer -Z
	wait_until status_has '"cpu":1,"hits":0,"records":[1-9][0-9]' >/dev/null
	wait_until every_cpu_has_a_timer
	ktracer --no-profile --no-sample
	is "$(timers)" 0
	status_has '"samplers":\[\]'
}

throttling_is_reported() {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate before

	before=$(<"$limit")
	echo 100 >"$limit"
	run ktprof -F 10000 0.2
	echo "$before" >"$limit"
	has "$err" 'throttled sampling [0-9,]+ time'
}

tap_case cpuwalk_prints_what_its_file_holds
if [ -n "$KT_CPUS_OVERLAP" ]; then
	tap_case parallel_threads_fill_the_cpus_and_serialised_ones_do_not
else
	tap_skip parallel_threads_fill_the_cpus_and_serialised_ones_do_not \
		"this guest's CPUs take turns"
fi
tap_case llcstat_counts_the_events_that_it_is_given
tap_case llcstat_samples_the_cache_or_says_why_not
tap_case kernel_stacks_lead_from_the_program
tap_case ktprof_counts_by_program_process_and_kernel_stack
tap_case only_data_goes_to_standard_output
tap_case killed_command_leaves_nothing
tap_case function_trace_was_not_disturbed
tap_case sampler_stays_out_of_the_trace
tap_case samplers_follow_a_cpu_down_and_up
tap_case throttling_is_reported
tap_done
