#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktracedump's analyses, on the test module's known tree of calls.
#
# kt-kernels: !(6.1)
# kt-full-only: *-arm64
# kt-once: *
. "$KT_SRC/selftests/lib/ktracer.sh"

# The depth and name of each call in the tree, with the task's first.
readonly TREE='task 0 (tree_run)
task 1 root
task 2 recurse
task 3 recurse
task 4 leaf
task 3 leaf
task 2 detour
task 3 (kttest_unhooked)
task 4 leaf
task 4 leaf
task 2 tail
task 3 leaf
task 2 sleep
irq aside
irq leaf, within it'

# shape FILE: in those words. What calls into the interrupt is the kernel's business.
shape() {
	ktracedump --tree --format csv "$1" | awk -F, '
		{ sub(/^kttest_tree_/, "", $9) }
		$5 == "task" && $8 == "entry" { print $5, $7, $9 }
		$5 == "task" && $8 == "unseen" { print $5, $7, "(" $9 ")" }
		$5 == "irq" && $8 == "entry" {
			print $5, $9 (seen++ && $7 == depth + 1 ? ", within it" : "")
			depth = $7
		}'
}

tree_is_exact_from_entries_alone() {
	ktracer -a 'kttest_tree_*' -b
	echo tree >/dev/kttest
	ktracedump -o entries.kt
	is "$(shape entries.kt)" "$TREE"
}

tree_is_exact_with_returns() {
	ktracer -z --returns 'kttest_tree_*' -Z -b
	echo tree >/dev/kttest
	ktracedump -o returns.kt
	is "$(shape returns.kt)" "$TREE"
	has "$(ktracedump --tree returns.kt)" '[0-9] [nmu]?s +\} kttest_tree_recurse = (0x)?2'
}

top_and_latency_match_known_calls_and_sleeps() {
	local us=(2000 300000 40000) most=() i ns arg found=0

	cat /dev/kttest >/dev/null
	for i in "${us[@]}"; do
		echo "tree us=$i" >/dev/kttest
		most[i]=$(</dev/kttest)
	done
	ktracer -h
	ktracedump -o sleeps.kt

	is "$(ktracedump --top=2 --format csv sleeps.kt | cut -d, -f1,2,5,10)" \
		"Hits,Basis,Returns,Function
24,exact,24,kttest_tree_leaf
8,exact,8,kttest_tree_recurse"

	ktracedump --latency kttest_tree_sleep --format csv sleeps.kt >latency.csv
	while IFS=, read -r ns arg; do
		[ $((arg)) != 1 ] || continue
		# The two clocks agree to far better than 1%.
		[ "$ns" -ge $((arg * 990)) ]
		[ "$ns" -le $((${most[arg]#ns_max=} * 101 / 100)) ]
		found=$((found + 1))
	done < <(grep ^call, latency.csv | cut -d, -f2,12)
	is "$found" 3
}

modprobe kttest
tap_case tree_is_exact_from_entries_alone
tap_case tree_is_exact_with_returns
tap_case top_and_latency_match_known_calls_and_sleeps
tap_done
