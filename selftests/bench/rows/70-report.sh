# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

# speed KEY RECORDS LABEL COMMAND...: by CPU time, which other load on the host hardly changes.
speed() {
	local TIMEFORMAT='%3U + %3S'

	{ time "${@:4}" >/dev/null 2>errors; } 2>seconds
	result "$1" "$(calc "$2 / ($(<seconds)) / 1e6")" "$3, million records a CPU second"
}

# The traces are those that the stream row captured, in this run or an earlier one.
ours=$KT_OUT/hackbench.kt theirs=$KT_OUT/hackbench.dat
if [ -e "$ours" ] && [ -e "$theirs" ]; then
	records=$(trace-cmd report "$theirs" | grep -c ' function: ')
	speed report_peer "$records" "trace-cmd report" trace-cmd report "$theirs"
	records=$(ktracedump -N --format jsonl "$ours" | jq -s 'map(.Kept + .Streamed) | add')
	speed report_text "$records" "ktracedump" ktracedump "$ours"
	speed report_top "$records" "ktracedump --top --by Caller" \
		ktracedump --top --by Caller "$ours"
fi
target "the text report is 10 times as fast" report_text/report_peer '>=' 10
target "--top --by Caller is 30 times as fast" report_top/report_peer '>=' 30
