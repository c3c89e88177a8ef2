#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-arm64)
# kt-once: *
# kt-full-only: *
#
# --budget, on a workload with two phases and a rare call, and what a trace says of it.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly DROPPED='+# [0-9]+ hits, dropped for the budget at [0-9.]+ s, with [1-9][0-9]* hits a second'

# phase POINTS COMMAND...: repeats COMMAND until that many points are left, between two rare calls.
phase() {
	local busy

	echo call >/dev/kttest
	(
		taskset -cp 1 "$BASHPID"
		while "${@:2}"; do :; done
	) >/dev/null &
	busy=$!
	wait_until state_is true true "$1" >/dev/null || true
	kill "$busy"
	state_is true true "$1"
	echo call >/dev/kttest
}

measuring_leaves_nothing_in_the_trace() {
	ktracer -a kttest_checked,kttest_target,kttest_direct,kttwin_a:work -b -h -b --linear
	status_has '"cost":\{"ns":0,"hit_ns":[1-9]'
	is "$(total hits) $(total records)" "0 0"
	without_btf ktracer --returns kttest_direct
	status_has '"cost":\{"ns":0,"hit_ns":[1-9][0-9.]*,"return_ns":[1-9][0-9.]*,"lock_ns":null'
	is "$(total hits) $(total records) $(total missed_returns)" "0 0 0"
	ktracer -z -a kttest_checked,kttest_target,kttest_direct,kttwin_a:work --no-linear -h
}

follows_the_phases() {
	local tracer

	ktracer --budget 0.02% -o run.kt 2>said &
	tracer=$!
	wait_until state_is true true 4 >/dev/null
	phase 3 calls 20000
	phase 2 twin a 20000
	kill "$tracer"
	wait "$tracer"
	has "$(<said)" 'dropped 2 points in 2 updates'
}

status_and_list_tell_of_it() {
	exits 0 ktracer -t --list
	has "$out" 'Cost: +[0-9.]+% of CPU time, and [0-9.]+% on the busiest CPU \(1\)'
	has "$out" 'Budget: +0.02% of the busiest CPU; 2 points dropped'
	has "$out" $'\n'"# kttest:kttest_checked $DROPPED"
	has "$out" $'\nkttest:kttest_target +# 4 hits\nkttest:kttest_direct +# 0 hits$'
}

the_file_tells_of_it() {
	exits 0 ktracedump -NF run.kt
	has "$out" 'Points: +2 listed and 2 removed'
	has "$out" 'Cost: +[0-9.]+% of CPU time.*work took about .* readers .*not counting cache effects'
	has "$out" 'Budget: +0.02% of the busiest CPU; 2 points dropped, with incomplete counts'
	has "$out" $'\n'"# kttwin_a:work $DROPPED"
	exits 0 ktracedump -NF --format csv run.kt
	has "$out" ',budget,kttest:kttest_checked,[0-9]+\.[0-9]{9},[1-9][0-9]*'
	has "$out" $',4,listed,kttest:kttest_target,,,exact\n'
	has "$err" '2 points dropped'
}

a_clearing_forgets_it() {
	ktracer -Z
	status_has '"points":2,.*"budget_percent":null,"cost":null'
}

modprobe -a kttest kttwin_a
tap_case measuring_leaves_nothing_in_the_trace
tap_case follows_the_phases
tap_case status_and_list_tell_of_it
tap_case the_file_tells_of_it
tap_case a_clearing_forgets_it
tap_done
