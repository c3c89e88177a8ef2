#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-arm64)
# kt-once: *
#
# When the device cannot be used, one line gives the cause and the way out.
. "$KT_SRC/selftests/lib/tap.sh"
. "$KT_SRC/selftests/lib/ftrace_switch.sh"
. "$KT_SRC/selftests/lib/refusal.sh"

refused "another user is told to use root" 'needs root.*sudo' setpriv --reuid 65534 ktracer -t
refused "so is root without CAP_SYS_ADMIN" CAP_SYS_ADMIN \
	setpriv --bounding-set -sys_admin ktracer -t

if can_switch_ftrace_off "ftrace being off names the sysctl"; then
	echo 0 >/proc/sys/kernel/ftrace_enabled
	refused "ftrace being off names the sysctl" 'kernel.ftrace_enabled=1' ktracer -a vfs_fsync -b
	echo 1 >/proc/sys/kernel/ftrace_enabled
fi

rmmod ktracer
refused "a missing module is named" 'not loaded.*modprobe ktracer' ktracedump -D
refused "another user cannot load it" 'needs root' setpriv --reuid 65534 ktracer -t

# The guest's rule for modprobe is all that makes the module installed.
mount -t tmpfs none /run/modprobe.d
refused "a module that is not installed is named" 'nor installed.*make install' ktracer -t
umount /run/modprobe.d

insmod "$KT_MODULES/ktabi.ko"
refused "ktracer refuses another ABI" 'ABI version 3 and this tool 2; rmmod' ktracer -t
refused "ktracedump refuses another ABI" 'ABI version 3 and this tool 2; rmmod' ktracedump -D
rmmod ktabi

tap_check "ktracer loads the installed module" ktracer -t
tap_done
