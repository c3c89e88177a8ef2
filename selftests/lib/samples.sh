# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For shell tests of sampling.
. "$KT_SRC/selftests/lib/ktracer.sh"

# share REGEX FOLDED: the percentage of samples, rounded, whose stack matches.
share() {
	awk -v stack="$1" '{ all += $NF } $0 ~ stack { some += $NF }
		END { printf "%.0f\n", all ? 100 * some / all : -1 }' <<<"$2"
}

# between VALUE LEAST MOST [WHAT TO SHOW IF NOT]
between() {
	(($1 >= $2 && $1 <= $3)) || { echo "$1 is not from $2 to $3"; echo "${4-}"; return 1; }
}

# await_banner FILE: until a command that writes there has begun to sample.
await_banner() {
	wait_until grep -qs -e ^Sampling -e ^Running "$1"
}
