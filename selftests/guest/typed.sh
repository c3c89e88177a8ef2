#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Typed arguments from the kernel's and a module's BTF, and source lines against addr2line.
# kt-full-only: *
# kt-once: *
. "$KT_SRC/selftests/lib/tap.sh"

readonly COLUMNS_WANTED=Function,Nargs,SymArg0,SymArg1,SymArg2,SymArg3

modprobe kttest
ktracer -a ksys_read,do_sys_openat2,hrtimer_nanosleep,kttest_target -p $$ -b
dd if=/dev/zero of=/dev/null bs=4096 count=1 status=none
sleep 0.001
echo call >/dev/kttest
ktracer -h

live=$(ktracedump --format csv -j0 -J $COLUMNS_WANTED)
if [ -e /sys/kernel/btf/vmlinux ]; then
	tap_like "numbers have their names" "$live" 'ksys_read,3,fd=0,buf=0x[0-9a-f]+,count=4096,$'
	tap_like "signed values are signed" "$live" 'do_sys_openat2,3,dfd=-100,'
	# Some versions of sleep round up.
	tap_like "enums are named" "$live" 'hrtimer_nanosleep,3,rqtp=100000[01],mode=HRTIMER_MODE_REL,'
else
	tap_like "without types, arguments stay raw" "$live" '^ksys_read,,0(x0)?,0x[0-9a-f]+,0x1000,'
	tap_skip "arguments have names and types" "this kernel lacks CONFIG_DEBUG_INFO_BTF"
fi

ktracedump -o saved.kt
tap_is "a file has the same types" "$(ktracedump --format csv -j0 -J $COLUMNS_WANTED saved.kt)" \
	"$live"

module=$KT_MODULES/kttest.ko
IFS=, read -r caller offset line < <(ktracedump --format csv --vmlinux "$module" \
	-j0 -J Caller,COff,Line -f Function::kttest_target saved.kt | tail -1)
start=0x$(nm "$module" | awk -v name="$caller" '$3 == name { print $1 }')
truth=$(addr2line -j .text -e "$module" "$(printf %x $((start + offset - 1)))")
truth=${truth%% *}
if readelf -S "$module" | grep -qF .debug_line; then
	tap_like "addr2line knows the call" "$truth" 'calls\.c:[0-9]+$'
	tap_is "Line agrees with it" "${line##*/}" "${truth##*/}"
else
	tap_skip "Line agrees with addr2line" "this kernel lacks CONFIG_DEBUG_INFO"
fi

name="a stream has the types of a module that came and went"
if [ ! -e /sys/kernel/btf/vmlinux ]; then
	tap_skip "$name" "this kernel lacks CONFIG_DEBUG_INFO_BTF"
elif modinfo -n loop 2>/dev/null | grep -q '\.ko'; then
	ktracer -f -a ksys_write -o stream.kt -- \
		sh -c 'modprobe loop && ktracer -a loop:lo_release && : </dev/loop0 && rmmod loop'
	tap_like "$name" "$(ktracedump --format csv -j0 -J Function,SymArg0 stream.kt)" \
		'lo_release,disk=0x'
else
	tap_skip "$name" "this kernel has no loop module (CONFIG_BLK_DEV_LOOP=m)"
fi
tap_done
