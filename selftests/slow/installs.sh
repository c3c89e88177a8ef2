#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# guest/all_functions.sh, with every function installed and removed ten times.
. "$KT_SRC/selftests/lib/tap.sh"

# shellcheck disable=SC2016 # The guest expands these.
ten_installs() {
	make -C "$KT_SRC" guest KERNEL="$1" TESTS=none
	"$KT_SRC/selftests/vm/run" --kernel "$1" --out "$PWD" --log "$KT_OUT/$1.log" \
		--env KT_INSTALLS=10 \
		'cd /tmp && modprobe ktracer && bash "$KT_SRC/selftests/guest/all_functions.sh"'
}

tap_case ten_installs 6.1
tap_case ten_installs 6.12
tap_done
