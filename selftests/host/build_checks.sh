#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The build names what it lacks: libraries, and the options that a guest kernel needs.
. "$KT_SRC/selftests/lib/tap.sh"

run "$KT_SRC/scripts/check-libraries" '-lz -lelf' gcc
tap_is "libraries that are present pass in silence" "$status/$err" 0/
run "$KT_SRC/scripts/check-libraries" '-lktnone -lz -lktabsent' gcc
tap_like "each missing library is named" "$status $err" '^1 .*: libktnone libktabsent$'

use_tree() {
	run "$KT_SRC/scripts/use-kernel-tree" local tree
}

mkdir -p tree/include/config
use_tree
tap_like "a tree that was never built is refused" "$status $err" '^1 .*no kernel has been built'

# A fixture: small.config, and the option that kconfig turns on along with it.
config=tree/include/config/auto.conf
printf 'CONFIG_%s=y\n' X86_64 | cat - "$KT_SRC/selftests/vm/small.config" >"$config"
sed -i 's/^CONFIG_9P_FS=y/CONFIG_9P_FS=m/' "$config"
use_tree
tap_like "with the options there, the missing image is named" "$status $err" '^1 .*bzImage is missing'

sed -i '/^CONFIG_OVERLAY_FS=/d; s/^CONFIG_PCI=y/CONFIG_PCI=m/' "$config"
use_tree
tap_like "each missing option is named" "$status $err" '^1 .*needs CONFIG_PCI=y CONFIG_OVERLAY_FS\.'
tap_done
