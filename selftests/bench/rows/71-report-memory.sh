# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

# A made-up trace in which tasks, paths and arguments hardly repeat, so every table fills up.
views=('--format text' --top '--top --by arg0' --tree '--latency function_7' '--diff churn.kt'
	'--format perfetto' '--format folded' '--format html')

for millions in 5 50; do
	synth-trace churn.kt "${millions}000000"
	: >figures
	for view in "${views[@]}"; do
		# shellcheck disable=SC2086
		/usr/bin/time -a -o figures -f "%M %U %S $view" ktracedump $view churn.kt \
			>/dev/null 2>errors
	done
	sed "s/^/$millions million: KiB, user and system seconds: /" figures >&2
	result "report_memory_$millions" \
		"$(awk '$1 > most { most = $1 } END { print most / 1024 }' figures)" \
		"Peak memory of the hungriest view at $millions million records, MiB"
	target "under 100 MiB" "report_memory_$millions" '<=' 100
	result "report_seconds_$millions" "$(awk '{ n += $2 + $3 } END { print n }' figures)" \
		"All views in turn at $millions million records, CPU seconds"
done
target "time is linear" report_seconds_50/report_seconds_5 '<=' 12.5
