#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Crash a guest while it traces, and find the crashing call in a dump of its memory.
. "$KT_SRC/selftests/lib/tap.sh"

# crash KERNEL COMMAND [OPTION...]: leaves ./vmcore.
crash() {
	make -s -C "$KT_SRC" guest KERNEL="$1" TESTS=none >&2 || exit 1
	run "$KT_SRC/selftests/vm/run" --kernel "$1" --smp 2 --mem 384M --out "$PWD/out" \
		--log kernel.log --crash vmcore "${@:3}" \
		"modprobe ktracer && modprobe kttest && $2"
	tap_is "$1: the guest crashed and was dumped" "$status" 0
}

# The rows of kttest_crashing among the last N of the task that called it.
last_calls() {
	ktracedump -m "${@:2}" -f 'Comm::^doomed$' --last "$1" --format csv \
		-j0 -J Function -J Module -J Caller -J arg0 | grep '^kttest_crashing,'
}

doom() {
	echo "echo -n doomed >/proc/\$\$/comm && echo 'crash how=$1 seed=0x5eed' >/dev/kttest"
}

readonly CALL=kttest_crashing,kttest,crash_run,0x5eed

# Every function is traced into small rings, so the stack dump alone would flush them.
crash 6.12 "ktracer -A 2048 -R --returns kttest_crashing,kttest_write,vfs_write &&
	echo 'burst count=5000' >/dev/kttest && $(doom oops)"
tap_like "6.12: the oops's backtrace passes the wrapped calls" \
	"$(grep -aoP '\]  \K(crash_run|kt_landing|ksys_write)' kernel.log | uniq | xargs)" \
	'^kt_landing crash_run kt_landing ksys_write'
tap_is "6.12: the call that oopsed is among its task's last" "$(last_calls 200)" $CALL
run ktracedump -m -N
tap_is "6.12: the whole dump is read" "$status/$err" 0/
tap_like "6.12: the report says why tracing stopped" "$out" 'oops or a panic'
tap_like "6.12: hit counts survive" "$(ktracedump -m -NF)" 'kttest_checked +# 5,?000 hits'
tap_like "6.12: the kernel's own functions have their names" \
	"$(ktracedump -m -f 'Comm::^doomed$' -j0 -J Function -J Caller)" 'vfs_write +ksys_write'
ktracedump -m -o saved.kt
tap_is "a dump's trace can be saved" "$(ktracedump -A saved.kt | cksum)" \
	"$(ktracedump -A -m | cksum)"

# read_new_kernel KERNEL LABEL [OPTION...]: these kernels' kallsyms has no base address.
read_new_kernel() {
	crash "$1" "ktracer -m kttest --probe 'vfs_write file' -b && $(doom panic)" "${@:3}"
	tap_is "$1$2: the call that panicked is its task's last" "$(last_calls 1)" $CALL
	run ktracedump -m -f 'Comm::^doomed$' -j0 -J Function -J Caller -J Values
	tap_like "$1$2: values are read" "$out" 'vfs_write .* file="kttest"'
	tap_is "$1$2: the whole dump is read" "$status/$err" 0/
	tap_like "$1$2: the kernel's own functions have their names" "$out" 'vfs_write +ksys_write'
}

read_new_kernel 7.3 ''
read_new_kernel 7.3-arm64 ', 52 bits' --qemu '-cpu max,pauth=off,sve=off'
tap_like "7.3-arm64: the CPU did use 52-bit addresses" \
	"$(grep -am1 '^NUMBER(TCR_EL1_T1SZ)=0x' vmcore)" '=0xc$'

crash 6.1 "ktracer -m kttest -a vfs_write -b && $(doom panic)" --kdump vmcore.flat
tap_is "6.1: the call that panicked is its task's last" "$(last_calls 1)" $CALL

run ktracedump -m vmcore.flat
tap_like "a flattened file gets the command that converts it" "$status $err" \
	'^1 .*makedumpfile -R'
makedumpfile -R compressed <vmcore.flat >&2
tap_is "a compressed kdump file is read" "$(last_calls 1 compressed)" $CALL

head -c 3000000 vmcore >short
run ktracedump -m short
tap_like "a cut dump is named as that" "$status $err" '^1 .*cut short'

run ktracedump -m saved.kt
tap_like "another kind of file is refused" "$status $err" '^1 .*not a crash dump'

crash 6.1 "rmmod ktracer && echo c >/proc/sysrq-trigger"
run ktracedump -m
tap_like "a dump from after the module was unloaded has no trace" "$status $err" \
	'^1 .*holds no trace'
tap_done
