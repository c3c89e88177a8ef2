# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For shell tests of the ktracer command, inside tap_case. They use the shell's own
# matching, since starting a program is slow under emulation.
. "$KT_SRC/selftests/lib/tap.sh"

# is GOT WANTED
is() {
	[ "$1" = "$2" ] || { printf '   got: %s\nwanted: %s\n' "$1" "$2"; return 1; }
}

# has TEXT REGEX
has() {
	[[ $1 =~ $2 ]] || { printf '   got: %s\nwanted: /%s/\n' "$1" "$2"; return 1; }
}

# exits STATUS COMMAND...: leaves the output in $out and $err.
exits() {
	run "${@:2}"
	[ "$status" = "$1" ] || { echo "status $status, not $1, from: ${*:2}: $err"; return 1; }
}

# refuses STATUS REGEX ARG...: ktracer prints one line, which gives the cause, and no more.
refuses() {
	exits "$1" ktracer "${@:3}"
	has "$err" "^ktracer: [^"$'\n'"]*$"
	has "$err" "$2"
	is "$out" ""
}

# status_has REGEX: of ktracer -t --json.
status_has() {
	has "$(ktracer -t --json)" "$1"
}

# state_is ON INSTALLED POINTS: the first two are true or false.
state_is() {
	status_has "^\{\"on\":$1,\"installed\":$2,\"allocated\":[a-z]+,\"points\":$3,"
}

# total KEY: the sum of one count over the CPUs.
total() {
	local json sum=0

	json=$(ktracer -t --json)
	while [[ $json =~ \"$1\":([0-9]+)(.*) ]]; do
		sum=$((sum + BASH_REMATCH[1]))
		json=${BASH_REMATCH[2]}
	done
	echo "$sum"
}

# without_btf COMMAND...: ktracer then wraps nothing, and every return takes a kretprobe.
without_btf() {
	local result

	[ ! -d /sys/kernel/btf ] || mount -t tmpfs none /sys/kernel/btf
	"$@"
	result=$?
	[ ! -d /sys/kernel/btf ] || umount /sys/kernel/btf
	return "$result"
}

# calls N: the shell itself calls kttest_checked() N times.
calls() {
	echo "burst count=$1" >/dev/kttest
}

# twin a|b N: the shell itself calls that twin's work() N times.
twin() {
	echo "$2" >"/sys/module/kttwin_$1/parameters/calls"
}

# hooked: how many functions ftrace itself says are patched, but for the module's own.
hooked() {
	grep -cvE '^([[:space:]]|kt_calibrate_)' /sys/kernel/tracing/enabled_functions || true
}
