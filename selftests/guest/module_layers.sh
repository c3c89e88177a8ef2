#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The calls between the module's files, as they were built for this guest.
# kt-kernels: 6.12
. "$KT_SRC/selftests/lib/tap.sh"

# Each line of "calls" is a file, and a file that defines a symbol which it uses.
(cd "$KT_SRC/kmod" && printf '%s\n' */*.[cS]) | grep -vE 'arm64|_offsets|^landing' |
	sed 's/.$/o/' |
	(cd "$KT_SRC/build/kmod/$KT_KERNEL/kmod" && xargs nm -gAP) | awk '
	$3 == "U" { users[$2] = users[$2] " " $1; next }
	{ owner[$2] = $1 }
	END {
		for (symbol in owner)
			for (i = split(users[symbol], files); i; i--)
				print files[i], owner[symbol]
	}' | tr -d : | sort -u >calls

tap_like "the calls are found" "$(<calls)" 'sources/call.o items/record.o'
run tsort calls
tap_is "no files call one another in a circle" "$status $err" "0 "
tap_is "no layer calls one above it" "$(awk -F'[/ ]' -v order='control sources items core arch' \
	'index(order, $3) < index(order, $1)' calls)" ""
tap_done
