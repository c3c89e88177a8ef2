# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: native

# The records are those that the stream row captured, in this run or an earlier one.
if [ -e "$KT_OUT/hackbench.kt" ]; then
	replay "$KT_OUT/hackbench.kt" >figures
	result drain "$(awk '$1 == "drain_mrecords_per_sec" { print $2 }' figures)" \
		"One reader drains hackbench's records, millions a second"
	result finish "$(awk '$1 == "write_mrecords_per_sec" { print 5 / $2 }' figures)" \
		"Compressing and writing 5 million of them after a run, seconds"
fi
target "under a second" finish '<=' 1
target "at least 5 million" drain '>=' 5
