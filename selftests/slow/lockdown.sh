#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Enforced module signatures and lockdown. Neither can be undone, so each takes a boot.
. "$KT_SRC/selftests/lib/tap.sh"
. "$KT_SRC/selftests/lib/refusal.sh"

# vm KERNEL-ARGUMENT COMMAND
vm() {
	"$KT_SRC/selftests/vm/run" --smp 1 --out "$PWD/out" --log kernel.log --append "$1" "$2"
}

# In place of the guest's rule for modprobe, so that the kernel's own error reaches ktracer.
# shellcheck disable=SC2016 # The guest expands these.
install='. "$KT_SRC/selftests/lib/installed.sh"; use_only_this_kernel; rm /run/modprobe.d/*
	cp "$KT_MODULES/ktracer.ko" /lib/modules/*/; depmod'
lock_down='mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown'
locked='lockdown is in confidentiality mode.*reboot with'

make -s -C "$KT_SRC" guest TESTS=none >&2 || exit
refused "enforced signatures" 'enforces module signatures; sign ktracer.ko' \
	vm module.sig_enforce=1 "$install; ktracer -t"
refused "lockdown for integrity" 'lockdown demands module signatures; sign' \
	vm lockdown=integrity "$install; ktracer -t"
refused "lockdown from boot" "cannot load.*$locked" \
	vm lockdown=confidentiality "$install; ktracer -t"
refused "lockdown with the module loaded" "cannot open.*$locked" \
	vm quiet "modprobe ktracer; $lock_down; ktracer -L"
tap_done
