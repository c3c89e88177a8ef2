#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Typed arguments from the kernel's and a module's BTF, and source lines against addr2line.
# kt-full-only: *-arm64
. "$KT_SRC/selftests/lib/tap.sh"

readonly COLUMNS_WANTED=Function,Nargs,SymArg0,SymArg1,SymArg2,SymArg3

modprobe kttest
ktracer -a ksys_read,do_filp_open,hrtimer_nanosleep,kttest_target -p $$ -b
dd if=/dev/zero of=/dev/null bs=4096 count=1 status=none
sleep 0.001
echo call >/dev/kttest
ktracer -h

live=$(ktracedump --format csv -j0 -J $COLUMNS_WANTED)
tap_like "numbers have their names" "$live" 'ksys_read,3,fd=0,buf=0x[0-9a-f]+,count=4096,$'
tap_like "signed values are signed" "$live" 'do_filp_open,3,dfd=-100,'
tap_like "enums are named" "$live" 'hrtimer_nanosleep,3,rqtp=1000000,mode=HRTIMER_MODE_REL,'

ktracedump -o saved.kt
tap_is "a file has the same types" "$(ktracedump --format csv -j0 -J $COLUMNS_WANTED saved.kt)" \
	"$live"

module=$KT_MODULES/kttest.ko
IFS=, read -r caller offset line < <(ktracedump --format csv --vmlinux "$module" \
	-j0 -J Caller,COff,Line -f Function::kttest_target saved.kt | tail -1)
start=0x$(nm "$module" | awk -v name="$caller" '$3 == name { print $1 }')
truth=$(addr2line -j .text -e "$module" "$(printf %x $((start + offset - 1)))")
truth=${truth%% *}
tap_like "addr2line knows the call" "$truth" 'calls\.c:[0-9]+$'
tap_is "Line agrees with it" "${line##*/}" "${truth##*/}"

name="a stream has the types of a module that came and went"
if modprobe -qn loop; then
	ktracer -f -a ksys_write -o stream.kt -- \
		sh -c 'modprobe loop && ktracer -a loop:lo_release && : </dev/loop0 && rmmod loop'
	tap_like "$name" "$(ktracedump --format csv -j0 -J Function,SymArg0 stream.kt)" \
		'lo_release,disk=0x'
else
	tap_skip "$name" "this kernel has no loop module"
fi
tap_done
