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
