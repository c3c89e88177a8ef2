#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The library's folders do not include one another in a circle.
. "$KT_SRC/selftests/lib/tap.sh"

(cd "$KT_SRC/tools/lib" && grep -r '^#include "lib/' .) |
	sed -E 's|^\./([a-z]+)/.*"lib/([a-z]+)/.*|\2 \1|' | sort -u >edges
run tsort edges
tap_is "they can be put in order" "$status $err" "0 "
tap_is "base comes first" "${out%%$'\n'*}" base
tap_done
