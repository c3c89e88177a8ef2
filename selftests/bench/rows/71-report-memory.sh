# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

# A made-up trace in which tasks, paths and arguments hardly repeat, so every table fills up.
views=('--format text' '-S -DurNSec' --top '--top --by arg0' --tree '--latency function_7'
	'--diff churn.kt' '--format perfetto' '--format folded' '--format html')

# measure MILLIONS VIEW...
measure() {
	local millions=$1 view

	synth-trace churn.kt "${millions}000000"
	: >figures
	for view in "${@:2}"; do
		# shellcheck disable=SC2086
		/usr/bin/time -a -o figures -f "%M %U %S $view" ktracedump $view churn.kt \
			>/dev/null 2>errors
	done
	sed "s/^/$millions million: KiB, user and system seconds: /" figures >&2
	result "report_memory_$millions" \
		"$(awk '$1 > most { most = $1 } END { print most / 1024 }' figures)" \
		"Peak memory at $millions million records, most of $(($# - 1)) view(s), MiB"
	target "under 100 MiB" "report_memory_$millions" '<=' 100
	result "report_seconds_$millions" \
		"$(awk -v n="$nr_long" 'NR <= n { sum += $2 + $3 } END { print sum }' figures)" \
		"The first $nr_long view(s) at $millions million records, CPU seconds"
}

# Every view at 50 million records takes minutes, so by default only the first two go that far.
# The others' tables are full by the first million.
nr_long=2
[ -z "${BENCH_LONG-}" ] || nr_long=${#views[@]}
measure 1 "${views[@]}"
measure 5 "${views[@]:0:nr_long}"
measure 50 "${views[@]:0:nr_long}"
target "time is linear" report_seconds_50/report_seconds_5 '<=' 12.5
