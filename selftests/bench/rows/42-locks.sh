# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time
# kt-kernels: !(*-*)

readonly PAIRS=20000

# The best of five rounds, for one spin_lock() and spin_unlock().
pair_ns() {
	for _ in 1 2 3 4 5; do
		echo "relock count=$PAIRS" >/dev/kttest
	done
	calc "$(cut -d= -f2 /dev/kttest | sort -n | sed -n 1p) / $PAIRS"
}

modprobe kttest
untraced=$(pair_ns)

ktracer --locks -b
result lock_pair "$(calc "$(pair_ns) - $untraced")" "Added by a tracked lock and unlock, recorded"
x86_target "at most 350" lock_pair '<=' 350
[ "$(ktracer -t --json | jq '[.cpus[].records] | add')" -ge $((5 * 2 * PAIRS)) ]

# A process that is no relation.
sleep infinity &
ktracer -p $!
result lock_pair_unselected "$(calc "$(pair_ns) - $untraced")" \
	"Added by a tracked lock and unlock in an unselected task"
kill $!

ktracer -p all -a "$GETPPID"
loop_cost
result hit_locks "$cost" "Added by a recorded hit while locks are tracked"
x86_target "at most 150 with locks" hit_locks '<=' 150
