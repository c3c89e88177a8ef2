# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# TAP for shell tests: . "$KT_SRC/selftests/lib/tap.sh", report cases, end with tap_done.

tap_count=0
tap_failures=0

# tap_diag TEXT...
tap_diag() {
	local IFS=$'\n' text

	text="$*"
	printf '# %s\n' "${text//$'\n'/$'\n'# }"
}

# tap_pass NAME
tap_pass() {
	echo "ok $((++tap_count)) $1"
}

# tap_fail NAME [WHY...]
tap_fail() {
	[ $# -lt 2 ] || tap_diag "${@:2}"
	echo "not ok $((++tap_count)) $1"
	tap_failures=$((tap_failures + 1))
}

# tap_skip NAME WHY
tap_skip() {
	echo "ok $((++tap_count)) $1 # SKIP $2"
}

# tap_check NAME COMMAND...: passes if COMMAND succeeds; its output shows if not.
tap_check() {
	local tap_output

	if tap_output=$("${@:2}" 2>&1); then
		tap_pass "$1"
	else
		tap_fail "$1" "exit status $? from: ${*:2}" "$tap_output"
	fi
}

# tap_case FUNCTION [ARG...]: a case named after FUNCTION, which fails at its first
# failing command and says which that was. As ever, "! COMMAND" and the left side
# of && are exempt: use "not COMMAND", and separate lines.
tap_case() {
	local tap_output tap_status

	tap_output=$(
		set -eE
		trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
		# What a failed case leaves running would hold its output open for ever.
		trap '[ $? = 0 ] || jobs -p | xargs -r kill -KILL' EXIT
		"$@" 2>&1
	)
	tap_status=$?
	if [ "$tap_status" = 0 ]; then
		tap_pass "$*"
	else
		tap_fail "$*" "$tap_output"
	fi
}

# not COMMAND...
not() {
	! "$@"
}

# tap_is NAME GOT WANTED
tap_is() {
	if [ "$2" = "$3" ]; then
		tap_pass "$1"
	else
		tap_fail "$1" "   got: $2" "wanted: $3"
	fi
}

# tap_like NAME GOT REGEX: passes if a line of GOT matches.
tap_like() {
	if grep -qE -- "$3" <<<"$2"; then
		tap_pass "$1"
	else
		tap_fail "$1" "   got: $2" "wanted: /$3/"
	fi
}

# run COMMAND...: leave its output in $out and $err, and its exit status in $status.
# shellcheck disable=SC2034
run() {
	local err_file

	err_file=$(mktemp)
	status=0
	out=$("$@" 2>"$err_file") || status=$?
	err=$(<"$err_file")
	rm -f "$err_file"
}

# wait_until COMMAND...: retry until it succeeds; fail after two minutes or more.
wait_until() {
	local tries

	for ((tries = 0; tries < 1200; tries++)); do
		! "$@" || return 0
		sleep 0.1
	done
	return 1
}

# Print the plan, and exit.
tap_done() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}
