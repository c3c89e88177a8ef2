#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Folders include only those below them. guest/module_layers.sh checks the module's calls.
. "$KT_SRC/selftests/lib/tap.sh"

(cd "$KT_SRC/tools/lib" && grep -r '^#include "lib/' .) |
	sed -E 's|^\./([a-z]+)/.*"lib/([a-z]+)/.*|\2 \1|' | sort -u >edges
run tsort edges
tap_is "they can be put in order" "$status $err" "0 "
tap_is "base comes first" "${out%%$'\n'*}" base

(cd "$KT_SRC/kmod" && grep '^#include "[a-z]*/' -- *.h */*.[ch]) | tr '"' / >includes
tap_like "the module's includes are found" "$(<includes)" 'control/device.c:#include /core/'
tap_is "no layer of the module includes one above it" \
	"$(awk -F/ -v order='control sources items core arch' \
		'NF != 5 || index(order, $3) < index(order, $1)' includes)" ""
tap_done
