#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A trace file reads the same wherever and whenever it is read.
# shellcheck disable=SC2016 # The guest expands what is in single quotes.
. "$KT_SRC/selftests/lib/tap.sh"

vm() {
	"$KT_SRC/selftests/vm/run" --kernel 6.12 --out "$PWD" --log "$KT_OUT/kernel.log" \
		"set -e; cd \$KT_OUT; $1"
}

is_saved() {
	make -C "$KT_SRC" guest KERNEL=6.12 TESTS=none
	vm 'modprobe ktracer
		modprobe kttest
		ktracer --global kttest_u32 -a "vfs_*" -m kttest -b
		echo "call in=irq locks=1" >/dev/kttest
		ktracer --mark saved -h
		ktracedump -o run.kt
		ktracedump -A --format csv run.kt >first.csv
		grep -m1 " _stext$" /proc/kallsyms >first.text'
	grep -E ',kttest_target,.*kttest_call,' first.csv
	grep -E ',vfs_write,.*ksys_write,' first.csv
}

# Two boots may draw the same offset, though hardly three times running.
reads_the_same_after_a_reboot_without_root() {
	for _ in 1 2 3; do
		vm 'install -m 644 run.kt /tmp
			setpriv --reuid 65534 --regid 65534 --clear-groups \
				ktracedump -A --format csv /tmp/run.kt >second.csv
			grep -m1 " _stext$" /proc/kallsyms >second.text'
		cmp -s first.text second.text || break
	done
	not cmp first.text second.text
	diff first.csv second.csv
}

reads_the_same_on_the_host() {
	ktracedump -A --format csv run.kt | diff first.csv -
}

# Debian's 6.1 image holds its ELF file as an xz stream.
another_build_is_refused() {
	local image offset

	image=$("$KT_SRC/scripts/fetch" kernel 6.1)/vmlinuz
	offset=$(LC_ALL=C grep -aboP '\xfd7zXZ\x00' "$image" | cut -d: -f1 | head -n 1)
	tail -c "+$((offset + 1))" "$image" | xz -d --single-stream >vmlinux
	readelf -n vmlinux | grep 'Build ID'

	run ktracedump --vmlinux vmlinux run.kt
	test "$status" = 1
	test -z "$out"
	grep -iE 'build.id' <<<"$err"
}

tap_case is_saved
tap_case reads_the_same_after_a_reboot_without_root
tap_case reads_the_same_on_the_host
tap_case another_build_is_refused
tap_done
