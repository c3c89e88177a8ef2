# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount
# kt-kernels: !(6.1|*-*)

# The settled figure is the mean of the last batches, ktracer's own watching included.
batches=200 last=40

mean() {
	awk '{ sum += $1 } END { printf "%.0f\n", sum / NR }'
}

untraced=$(mixed-loop $((last + 1)) | tail -n "$last" | mean)
ktracer -R --budget 2% -D '-NF --format csv' -- sh -c "mixed-loop $batches >batches" \
	>points.csv 2>said
cp batches "$KT_OUT/budget-batches.txt"

result budget_full "$(calc "$(sed -n 2,4p batches | mean) / $untraced")" \
	"--budget 2% on that loop: times slower at first"
result budget_settled "$(calc "100 * ($(tail -n "$last" batches | mean) / $untraced - 1)")" \
	"Slowdown once settled, %"
target "at most 3%" budget_settled '<=' 3
result budget_left "$(calc "100 * $(grep -c ,listed, points.csv) / ($(wc -l <points.csv) - 1)")" \
	"Functions still traced, %"
target "at least 95%" budget_left '>=' 95
result budget_updates "$(sed -nE 's/.* in ([0-9]+) updates? .*/\1/p' said)" "Updates of the list"
rare=$(awk -F, '$1 == "do_sys_times" && $5 == "listed" { n += $4 } END { print n + 0 }' points.csv)
result budget_rare "$(calc "100 * $rare / $batches")" "Of a call made once a batch, recorded, %"
target "all of them" budget_rare '~' 100 0

ktracer -f -R --budget 2% -o run.kt -- sh -c "mixed-loop $batches >batches" 2>said
cp batches "$KT_OUT/budget-file-batches.txt"
result budget_file "$(calc "100 * ($(tail -n $((batches / 2)) batches | mean) / $untraced - 1)")" \
	"The same with -o: slowdown once settled, %"
target "at most 3% with -o" budget_file '<=' 3
result budget_file_left "$(calc "100 * $(ktracer -t --json | jq .points) / ($(wc -l <points.csv) - 1)")" \
	"Functions still traced with -o, %"
target "at least 95% with -o" budget_file_left '>=' 95
result budget_file_updates "$(sed -nE 's/.* in ([0-9]+) updates? .*/\1/p' said)" "Updates with -o"
