# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The pages of traces that the module made. slow/cookbook.sh lends its guest, to save a boot.
. "$KT_SRC/selftests/lib/browser.sh"

# Prints the commands that make the traces in a guest with two CPUs.
page_recipe() {
	cat <<'END'
ktracer -f --sched --contention --probe 'hrtimer_nanosleep wanted=rqtp retval' -o whole.kt -- \
	sh -c 'mmap-threads; ktracer --mark "<b>asleep"; sleep 0.25'
ktracer -f -A 1024 -a __x64_sys_getppid -D '-o wrapped.kt' -- \
	sh -c 'taskset 2 getppid-loop 1; taskset 1 getppid-loop 2000'
cp whole.kt wrapped.kt "$KT_OUT"
END
}

# A busy host makes the sleep longer, or holds the guest up between its timer and its switch.
readonly ASLEEP='([1-9][0-9][0-9] ms|[0-9.]+ s)'

# The workload gives the truth where it can. The rest must agree with the reports in text.
the_page_shows_sleeps_values_locks_and_cost() {
	local waits cost seen

	waits=$(ktracedump --locks --format jsonl out/whole.kt |
		jq 'select(.By == "lock" and .Name == "mmap_lock").Waits' | head -n 1)
	cost=$(ktracedump --top out/whole.kt | grep -oE 'work took about [0-9.]+' || true)
	browse out/whole.kt recorded "$1"
	seen=$(<seen)
	has "$seen" '^tiles: None\|[0-9.]+%\|[0-9.]+ m?s\|1\|1'$'\n'
	has "$seen" "cost: [0-9.]+%\|of the CPUs' time${cost:+; $cost times as long}"
	has "$seen" 'weights: By time\|By calls\|By time off the CPU'
	has "$seen" "asleep: do_nanosleep / $ASLEEP here and below"
	has "$seen" "slowest: $ASLEEP at [0-9.]+ s, in sleep [0-9]+\(wanted=250000000[ )]"
	has "${seen//,/}" "lock: mmap_lock\|rwsem\|$waits\|"
	has "$seen" $'Marker: <b>asleep\nfits: true'
}

the_page_of_a_wrapped_ring_marks_the_lost_time() {
	browse out/wrapped.kt wrapped "$1"
	has "$(<seen)" '^tiles: 8[0-9]\.[0-9]%\|'
	has "$(<seen)" $'good: \ncounted: 10,00[5-9]\n'
	# The other CPU has kept its records, and so the timeline starts before this one's.
	has "$(<seen)" 'start: CPU 0 at [0-9.]+ s / Unknown: records may be missing'
}

the_page_of_a_cut_file_claims_no_totals() {
	head -c -100 out/whole.kt >cut.kt
	browse cut.kt summary "$1"
	has "$(<seen)" '^tiles: Unknown\|Unknown\|Unknown\|'
	has "$(<seen)" 'warning: The trace is incomplete: '
	has "$(<seen)" 'end unknown: true'
	not grep '^good: .' seen
	grep -q 'Cost: *unknown, as the final totals are missing' page.html
}

# The traces are in out/. The number is the window's width.
check_real_pages() {
	tap_case the_page_shows_sleeps_values_locks_and_cost 1280
	tap_case the_page_shows_sleeps_values_locks_and_cost 500
	tap_case the_page_of_a_wrapped_ring_marks_the_lost_time 500
	tap_case the_page_of_a_cut_file_claims_no_totals 1280
}
