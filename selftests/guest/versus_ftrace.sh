#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktracer and ftrace watch one run of a workload, and must see the same calls and callers.
# kt-full-only: *-arm64
# kt-once: 6.1?(2) *-arm64
. "$KT_SRC/selftests/lib/tap.sh"

readonly TRACING=/sys/kernel/tracing
readonly GLOBS=('vfs_*' 'ksys_*' 'do_sys_*' 'path_*' 'pipe_*' 'shmem_*' 'security_*' '*_mmap*'
	'handle_mm_fault' 'copy_process' 'do_exit' 'kttest_*')

ftrace_reset() {
	echo nop >"$TRACING"/current_tracer
	echo >"$TRACING"/set_ftrace_filter
	echo >"$TRACING"/set_ftrace_pid
	echo 0 | tee "$TRACING"/options/{function-fork,sym-offset} >/dev/null
}

# The lines from one call of kttest_target to the next.
window() {
	sed -n '/ kttest_target /,/ kttest_target /p'
}

# Both give "TID FUNCTION CALLER+OFFSET", for task context only: an interrupt that comes
# between the two tracers' callbacks falls before the call for one and after it for the other.
ftrace_calls() {
	sed -E 's/ \[[a-z_0-9]+\]( <-|$)/\1/g' "$TRACING"/trace | sed -nE \
		's/^.*-([0-9]+) +\[[0-9]+\] ..\.[^ ]* +[0-9.]+: ([^+]+)\+[^ ]* <-([^/]+).*/\1 \2 \3/p'
}

# A call that ends its function returns to the first byte of the next, which ftrace then names.
correct_last_calls() {
	local next start name end

	grep -o '[^ ]*+0x0$' "$1" | sort -u | while read -r next; do
		read -r start _ name end _ < <(grep -m1 -B1 " ${next%+*}$" /proc/kallsyms | xargs)
		sed -i "s/ $next$/ $name+$(printf %#x $((0x$end - 0x$start)))/" "$1"
	done
}

ktracer_calls() {
	ktracedump --format csv -f TPR::^task -j0 -J TID -J Function -J Caller -J COff |
		awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
			{ print $at["TID"], $at["Function"], $at["Caller"] "+" $at["COff"] }'
}

cat >workload <<EOF
echo \$\$ >$TRACING/set_ftrace_pid
echo call >/dev/kttest
mkdir work
for name in a b c; do echo \$name >work/\$name; done
cat work/* | cat >/dev/null
echo lookalikes >/dev/kttest
echo hooks >/dev/kttest
rm -r work
echo call >/dev/kttest
EOF

both_trace_the_workload() {
	modprobe kttest
	echo "${GLOBS[*]}" >"$TRACING"/set_ftrace_filter
	echo 1 | tee "$TRACING"/options/{function-fork,sym-offset} >/dev/null
	echo 1 >"$TRACING"/set_ftrace_pid
	echo function >"$TRACING"/current_tracer
	echo "${GLOBS[*]}" | ktracer -I - -D -N -- taskset -c 1 sh workload
	ftrace_calls | window >ftrace.txt
	correct_last_calls ftrace.txt
	ktracer_calls | window >ktracer.txt
}

trap ftrace_reset EXIT
tap_case both_trace_the_workload
calls=$(wc -l <ftrace.txt)
functions=$(cut -d' ' -f2 ftrace.txt | sort -u | wc -l)
tap_diag "ftrace saw $calls calls of $functions functions"
tap_check "the workload is a real one" test "$calls" -ge 1000 -a "$functions" -ge 40
tap_is "tasks, functions, callers and offsets are ftrace's" \
	"$(diff ftrace.txt ktracer.txt | head -n 40)" ""
tap_done
