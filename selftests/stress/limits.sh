#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Past each limit the answer is a refusal that names it, within a second and 512 MiB. The
# second is one of CPU time where instructions are counted, so a thousand million of them.
#
# kt-kernels: !(6.1|*-*)
# kt-vm: --icount --mem 1G
. "$KT_SRC/selftests/lib/tap.sh"

readonly TIMEFORMAT='%3U %3S'

# limit NAME REGEX COMMAND...
limit() {
	local status=0 user system ms

	{ time prlimit --as=$((512 << 20)) "${@:3}" >/dev/null 2>errors; } 2>spent ||
		status=$?
	read -r user system <spent
	ms=$((10#${user/./} + 10#${system/./}))
	if [[ $status = [12] && $(<errors) =~ $2 ]] && ((ms < 1000)); then
		tap_pass "$1"
		tap_diag "$ms ms"
	else
		tap_fail "$1" "status $status after $ms ms" "   got: $(<errors)" "wanted: /$2/"
	fi
}

modprobe kttest
seq -f 'copy_process+%g' 1025 >offsets
truncate -s 1T huge

limit "a list that never ends" '16 MiB' ktracer -I /dev/zero
limit "a huge list" '16 MiB' ktracer -I huge
limit "records" '6,000,000' ktracer -A 6000001
limit "memory" 'half of memory' ktracer -A 6000000
# Without BTF, every return takes a kretprobe.
mount -t tmpfs none /sys/kernel/btf 2>/dev/null
limit "kretprobes" '512' ktracer --returns '__x64_sys_*' --returns '__ia32_sys_*'
umount /sys/kernel/btf 2>/dev/null
limit "depth" '250' ktracer --graph vfs_read --depth 251
limit "offset points" '1,?024' ktracer -I offsets
limit "globals" 'limit is 4' ktracer --global kttest_u8 --global kttest_u16 --global kttest_u32 \
	--global kttest_u64 --global jiffies_64
limit "counters" ' 6' ktracer --pmu cs,faults,migrations,minor-faults,major-faults,cpu-clock,task-clock
limit "timed samples" '10,?000' ktracer --profile 10001
limit "ktprof's samples" '10,?000' ktprof -F 10001 1
limit "a marker" '255' ktracer --mark "$(printf '%0256d' 0)"
tap_like "none of that has changed anything" "$(ktracer -t --json)" \
	'^\{"on":false,"installed":false,"allocated":false,"points":0,'
tap_done
