# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# kt-modes: icount time
# kt-kernels: !(6.1|*-*)

# Its cheapest kind of probe, which only counts. The loop prints its figure first.
filter_getppid
bpftrace -e "kfunc:$function { @calls = count(); }" -c "$(command -v getppid-loop)" >output
grep -qE '^@calls: 2500[0-9]{2}$' output
ns=$(awk '/^[0-9.]+ 0$/ { print $1 }' output)
result bpftrace "$(calc "$ns - $BENCH_UNTRACED")" "Added by a bpftrace kfunc that only counts"
