# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

# speed KEY RECORDS LABEL COMMAND...: as a user meets it, by the clock and into a pipe. It takes
# the best of three runs, and needs two idle cores.
speed() {
	local TIMEFORMAT=%3R

	for _ in 1 2 3; do
		time "${@:4}" 2>errors | cat >/dev/null
	done 2>seconds
	result "$1" "$(calc "$2 / $(sort -n seconds | sed -n 1p) / 1e6")" \
		"$3, million records a second"
}

# count KEY RECORDS LABEL: sets $records.
count() {
	records=$2
	result "$@"
	target "enough to outweigh start-up" "$1" '>=' 2000000
}

# The traces are those that the report-traces row captured, in this run or an earlier one.
ours=$KT_OUT/report.kt theirs=$KT_OUT/report.dat
if [ -e "$ours" ] && [ -e "$theirs" ]; then
	count report_peer_records "$(printed_by_trace_cmd "$theirs")" \
		"Records that trace-cmd printed"
	speed report_peer "$records" "trace-cmd report" trace-cmd report "$theirs"
	count report_records "$(ktracedump "$ours" | LC_ALL=C grep -c '^ *[0-9]')" \
		"Records that ktracedump printed"
	speed report_text "$records" "ktracedump" ktracedump "$ours"
	speed report_top "$records" "ktracedump --top --by Caller" \
		ktracedump --top --by Caller "$ours"
fi
target "the text report is 10 times as fast" report_text/report_peer '>=' 10
target "--top --by Caller is 30 times as fast" report_top/report_peer '>=' 30
