# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

# kept KEY NAME LABEL: of a trace that a stream row captured, in this run or an earlier one.
kept() {
	[ ! -e "$KT_OUT/$2.dat" ] || result "$1" "$(printed_by_trace_cmd "$KT_OUT/$2.dat")" "$3"
}

kept peer_kept stream "Records from hackbench that trace-cmd kept"
kept light_peer_kept stream-light "Records from a few functions that trace-cmd kept"
