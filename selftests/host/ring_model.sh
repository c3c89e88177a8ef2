#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every interleaving of the ring's model is safe, and none of its safeguards is spare.
. "$KT_SRC/selftests/lib/tap.sh"

# verify [-DOPTION]: leaves spin's findings in $out.
verify() {
	spin "$@" -a "$KT_SRC/selftests/model/ring.pml" >&2 &&
		gcc -O1 -w -DSAFETY -o pan pan.c && run ./pan -E -m100000 -w22
}

verify
tap_like "the reader never accepts a wrong record" "$out" 'errors: 0'
tap_is "the search was whole" "$(grep -cE 'too small|not completed' <<<"$out")" 0

for safeguard in PUBLISH STABLE LAP PIN RECHECK; do
	out=''
	verify "-DNO_$safeguard"
	tap_like "without $safeguard it does" "$out" 'assertion violated'
done
tap_done
