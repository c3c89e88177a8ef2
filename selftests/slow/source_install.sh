#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fresh clone is built here against a guest's headers, and installed and removed there.
#
# kt-seconds: 150
. "$KT_SRC/selftests/lib/tap.sh"

mkdir out
tap_check "git clone" git clone -q "file://$KT_SRC" out/clone
# The tools build in half the time without optimisation.
tap_check "make KDIR=" make -s -j2 -C out/clone CFLAGS=-O0 \
	KDIR="$("$KT_SRC/scripts/fetch" kernel 6.12)/build"

cp "$KT_SRC/selftests/lib/installed.sh" out
# shellcheck disable=SC2016 # The guest expands these.
run "$KT_SRC/selftests/vm/run" --bare --smp 1 --out "$PWD/out" --log kernel.log '
	cd "$KT_OUT" && . ./installed.sh && use_only_this_kernel || exit
	make -s -C clone install >&2 && modinfo -n ktracer && trace_a_known_call || exit
	man -w ktracer && rmmod ktracer && make -s -C clone uninstall >&2 && list_leftovers'
tap_is "a guest installs, traces and uninstalls" "$status" 0
[ "$status" = 0 ] || tap_diag "$err"
tap_like "modprobe finds the module" "$out" '/updates/ktracer\.ko'
tap_like "it traced a known call" "$out" '^traced sync,entry sync,return$'
tap_like "it wrapped that call" "$out" '^Returns: +1 wrapped'
tap_like "man finds the manual" "$out" '^/usr/local/.*/ktracer\.1$'
tap_like "nothing is left behind" "$out" '^left:$'
tap_done
