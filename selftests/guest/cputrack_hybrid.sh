#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-*)
# kt-once: *
# kt-full-only: *
#
# cputrack on a fixture of a hybrid CPU, where every hardware event counts page faults.
# progs/hybrid-pmu.c describes it.
. "$KT_SRC/selftests/lib/ktracer.sh"

export KT_EVENT_ROOT=$PWD/root
readonly PMUS=$KT_EVENT_ROOT/sys/bus/event_source/devices

# add_pmu NAME TYPE CPU
add_pmu() {
	mkdir -p "$PMUS/$1"/{events,format}
	echo "$2" >"$PMUS/$1/type"
	echo "$3" >"$PMUS/$1/cpus"
	echo config:0-7 >"$PMUS/$1/format/event"
}

add_pmu cpu_core 4 0
add_pmu cpu_atom 10 1
echo event=0xcd >"$PMUS/cpu_core/events/only-big"

# track STATUS CPU EVENTS STEP...: starts the target on CPU.
track() {
	exits "$1" taskset -c "$2" env LD_PRELOAD="$(command -v hybrid-pmu)" \
		cputrack -n -T 0 -c "$3" cputrack-target "${@:4}"
}

# 10,000 faults on the P-core, and then 30,000 on the E-core. Starting takes under 1,000 more.
track_both() {
	track 0 0 "$1" touch=10000 cpu=1 touch=30000
}

readonly BIG='10[0-9]{3}' LITTLE='30[0-9]{3}' BOTH='40[0-9]{3}'

counts_of_both_kinds_are_added() {
	track_both instructions,r1,cpu/event=2/,page-faults
	has "$out" "exit( +$BOTH){4} $"
}

one_kind_is_not_extrapolated_to_the_other() {
	track_both cpu_core/event=1/,cpu_atom/event=1/,only-big
	has "$out" "exit +$BIG +$LITTLE +$BIG  # pic0 partial # pic1 partial # pic2 partial$"
}

generic_event_counts_on_the_kind_that_has_it() {
	track_both cycles,L1-dcache-load-misses
	has "$out" "exit +$BOTH +$BIG  # pic1 partial$"
	track 0 0 L1-dcache-load-misses touch=10000
	has "$out" "exit +$BIG $"
	track 0 1 L1-dcache-load-misses touch=10000
	has "$out" "exit +-  # pic0 not counted$"
}

# Both of its events count the same faults here, so on the same cores they cancel.
difference_is_taken_on_the_same_cores() {
	track_both PAPI_l1_ich
	has "$out" "exit +0  # pic0 partial$"
}

each_kind_has_its_own_limit() {
	track 0 0 "$(printf 'only-big,%.0s' {1..8})"
	track 1 0 "$(printf 'only-big,%.0s' {1..9})"
	has "$err" 'too many counters.*first 8'
	track 1 0 "$(printf 'cycles,%.0s' {1..7})"
	has "$err" 'too many counters.*first 6'
}

mediated_guest_pmu_does_not_stop_counting() {
	HYBRID_PMU=mediated track_both cycles,instructions
	has "$out" "exit( +$BOTH){2} $"
}

offline_kind_is_left_out() {
	echo >"$PMUS/cpu_atom/cpus"
	HYBRID_PMU=no-e-cores track 0 0 cycles touch=10000
	has "$out" "exit +$BIG $"
}

tap_case counts_of_both_kinds_are_added
tap_case one_kind_is_not_extrapolated_to_the_other
tap_case generic_event_counts_on_the_kind_that_has_it
tap_case difference_is_taken_on_the_same_cores
tap_case each_kind_has_its_own_limit
tap_case mediated_guest_pmu_does_not_stop_counting
tap_case offline_kind_is_left_out
tap_done
