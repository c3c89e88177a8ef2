# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount
# kt-kernels: !(6.1|*-*)

# Every function, all the way to a file on tmpfs, by each workload's own clock.
cp "$(command -v hackbench)" .
cat >loop <<-'EOF'
	mixed-loop "${1-3}" >batches
	tail -n 6 batches | awk '{ sum += $1 } END { printf "%.0f\n", sum / NR }' >ns
EOF
cat >hack <<-'EOF'
	./hackbench -g 1 -l 20 >said
	awk '/^Time/ { printf "%.0f\n", $2 * 1e9 }' said >ns
EOF

declare -A untraced
for workload in loop hack; do
	sh $workload
	sh $workload
	untraced[$workload]=$(<ns)
done

# added KEY WORKLOAD LABEL: by the run that has just ended.
added() {
	result "$1" "$(calc "100 * ($(<ns) / ${untraced[$2]} - 1)")" "$3"
}

# peer KEY WORKLOAD TRACER
peer() {
	trace-cmd record -p "$3" -b "$RING_KIB" -o run.dat sh "$2" >/dev/null 2>&1
	added "$1" "$2" "To a file, $2: trace-cmd's $3 adds, %"
	result "$1_lost" "$(lost_by_trace_cmd run.dat)" "Records that $3 lost in $2"
	rm run.dat
}

# ours KEY PEER MOST LABEL WORKLOAD [BATCHES]
ours() {
	ktracer -o run.kt --all-tasks -- sh "${@:5}" 2>/dev/null
	added "$1" "$5" "To a file, $4: ktracer adds, %"
	target "at most $3 of trace-cmd's: $4" "$1/$2" '<=' "$3"
	ktracer -t --json >status.json
	result "$1_lost" "$(sum_cpus dropped)" "Records that ktracer lost: $4"
	target "none lost: $4" "$1_lost" '<=' 0
	result "$1_bytes" "$(calc "$(stat -c %s run.kt) / $(sum_cpus streamed)")" \
		"Bytes a record, symbols included: $4"
	target "at most 8 bytes: $4" "$1_bytes" '<=' 8
	result "$1_stated" "$(jq '100 * (.cost.slowdown - 1)' status.json)" \
		"What it says that it added: $4, %"
	rm run.kt
}

peer file_peer_loop loop function
peer file_peer_hack hack function
peer file_graph_loop loop function_graph
peer file_graph_hack hack function_graph

ktracer -R -h
ours file_loop file_peer_loop 0.4 loop loop
ours file_hack file_peer_hack 0.4 hack hack
# By its last batches the spool is half full, so they pay for writing the file as well.
ours file_long file_peer_loop 0.4 "a long loop" loop 22

ktracer --returns '*' 2>/dev/null
ours file_returns_loop file_graph_loop 0.25 "loop with returns" loop
ours file_returns_hack file_graph_hack 0.25 "hack with returns" hack
ours file_returns_long file_graph_loop 0.25 "a long loop with returns" loop 16
