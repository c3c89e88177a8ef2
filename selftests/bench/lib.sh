# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # The rows use these.
#
# What a row can call. README.md has an example.

readonly TRACEFS=/sys/kernel/tracing
# The function that getppid-loop calls, under whichever of its aliases a tracer knows.
readonly GETPPID='*_sys_getppid'
# Our default ring, and as much memory for ftrace.
readonly RING_RECORDS=65536 RING_KIB=7936

emit() {
	local IFS=$'\t'

	echo "$KT_KERNEL$IFS$BENCH_MODE$IFS$BENCH_ROW$IFS$*" >>"$KT_OUT/results.tsv"
}

# result KEY VALUE LABEL: a figure. LABEL names its unit, unless that is the column's.
result() {
	[[ $2 =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] || { echo "$1: '$2' is not a number" >&2; return 1; }
	emit result "$@"
}

# target LABEL KEY[/KEY] '<='|'>='|'~' LIMIT [TOLERANCE]: judged once every row has run, so a
# KEY may be another row's. With '~', the figure must be within TOLERANCE of LIMIT.
target() {
	emit target "$@"
}

# The same, for a target that is stated in instructions.
icount_target() {
	[ "$BENCH_MODE" != icount ] || target "$@"
}

# The same, for one that is stated in x86-64 instructions.
x86_target() {
	[[ $KT_KERNEL = *-arm64 ]] || icount_target "$@"
}

# calc EXPRESSION
calc() {
	awk "BEGIN { printf \"%.10g\\n\", $* }"
}

# loop_cost [WRAPPER...]: sets $cost, what a getppid() takes beyond an untraced one, and $hits.
loop_cost() {
	local output ns

	output=$("$@" getppid-loop)
	read -r ns hits <<<"$output"
	cost=$(calc "$ns - $BENCH_UNTRACED")
}

# expect_hits N: a figure means nothing unless the loop met as many points as the row intends.
expect_hits() {
	[ "$hits" = "$1" ] || { echo "the loop made $hits hits a call, not $1" >&2; return 1; }
}

# expect_in_ftrace TEXT: the same for a peer, whose buffer must hold what it was to record.
expect_in_ftrace() {
	echo 0 >"$TRACEFS/tracing_on"
	grep -qm1 -e "$1" "$TRACEFS/trace"
	echo 1 >"$TRACEFS/tracing_on"
}

# filter_getppid: makes that ftrace's filter, and sets $function to its name there and in BTF.
filter_getppid() {
	echo "$GETPPID" >"$TRACEFS/set_ftrace_filter"
	function=$(head -n1 "$TRACEFS/set_ftrace_filter")
}

# timed COMMAND...: sets $elapsed, in nanoseconds.
timed() {
	local start=${EPOCHREALTIME/[.,]/}

	"$@" >/dev/null
	elapsed=$(((${EPOCHREALTIME/[.,]/} - start) * 1000))
}

# sum_cpus KEY: of status.json, which is from ktracer -t --json.
sum_cpus() {
	jq "[.cpus[].$1] | add" status.json
}

# trace_cmd_record NAME KIB [OPTION...] COMMAND...: leaves $KT_OUT/NAME.dat, and sets $peer_lost.
trace_cmd_record() {
	trace-cmd record -p function -b "$2" -o run.dat "${@:3}" >/dev/null 2>&1
	peer_lost=$(lost_by_trace_cmd run.dat)
	cp run.dat "$KT_OUT/$1.dat"
}

# lost_by_trace_cmd FILE
lost_by_trace_cmd() {
	trace-cmd report --stat "$1" |
		awk '/^(overrun|dropped events):/ { n += $NF } END { print n + 0 }'
}

# printed_by_trace_cmd FILE: how many records its report has. Too slow for an emulated guest.
printed_by_trace_cmd() {
	trace-cmd report "$1" | LC_ALL=C grep -cF ' function: '
}

# Each row starts with ftrace off and ktracer.ko freshly loaded.
reset_guest() {
	echo nop >"$TRACEFS/current_tracer"
	echo 0 >"$TRACEFS/events/enable"
	: >"$TRACEFS/set_ftrace_filter"
	unload_modules
	insmod "$KT_MODULES/ktracer.ko"
}
