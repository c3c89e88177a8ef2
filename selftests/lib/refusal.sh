# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # run() sets these.
#
# After tap.sh.

# refused NAME REGEX COMMAND...: passes if COMMAND fails with status 1 and one matching line.
refused() {
	run "${@:3}"
	if [[ $status = 1 && -z $out && $err != *$'\n'* && $err =~ $2 ]]; then
		tap_pass "$1"
	else
		tap_fail "$1" "status $status from: ${*:3}" "$out" "   got: $err" "wanted: /$2/"
	fi
}
