# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # For the tests; run() sets some.
#
# For guest tests of cputrack, which run it as an ordinary user in a folder of their own.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly USER_ID=65534 PARANOID=/proc/sys/kernel/perf_event_paranoid
readonly AS_USER=(setpriv --reuid="$USER_ID" --regid="$USER_ID" --clear-groups)

# set_sysctl FILE VALUE
set_sysctl() {
	[ "$(<"$1")" = "$2" ] || echo "$2" >"$1"
}

original_paranoid=$(<"$PARANOID")
folder=$(mktemp -d /tmp/cputrack.XXXXXX)
trap 'set_sysctl "$PARANOID" "$original_paranoid"; rm -rf "$folder"' EXIT
chown "$USER_ID" "$folder"
cd "$folder" || exit
set_sysctl "$PARANOID" 2

# track STATUS ARG...: runs cputrack, with no ticks unless ARG asks for them.
track() {
	exits "$1" "${AS_USER[@]}" cputrack -T 0 "${@:2}"
}

# fields EVENT N: field N, from 1, of each row in $out that has counts for EVENT.
fields() {
	local -a row found=()

	while read -ra row; do
		[[ " ${row[*]}" != *" $1 "[0-9-]* ]] || found+=("${row[$2 - 1]}")
	done <<<"$out"
	echo "${found[*]}"
}

# story: the rows in $out, which has no pid column, as "lwp:event" words.
story() {
	local lwp event words=()

	while read -r _ lwp event _; do
		[[ $lwp != [0-9]* ]] || words+=("$lwp:$event")
	done <<<"$out"
	echo "${words[*]}"
}

# near GOT WANTED TOLERANCE
near() {
	[[ $1 =~ ^[0-9]+$ ]] && (($1 >= $2 - $3 && $1 <= $2 + $3)) && return
	printf '   got: %s\nwanted: %s, give or take %s\n' "$@"
	return 1
}

# file_has FILE REGEX
file_has() {
	[[ -e $1 && $(<"$1") =~ $2 ]]
}

# start_target STEP...: sets $target. It reads descriptor 5, and has written "ready" to "said".
start_target() {
	rm -f input said
	mkfifo input
	"${AS_USER[@]}" cputrack-target "$@" <input >said 2>&1 &
	target=$!
	exec 5>input
	wait_until file_has said ready
}

# attach ARG...: sets $tracker to a cputrack that has attached to $target and writes "rows".
attach() {
	rm -f rows
	"${AS_USER[@]}" env --default-signal=INT cputrack -v -c page-faults "$@" -p "$target" \
		>rows 2>complaints 5>&- &
	tracker=$!
	wait_until file_has rows init_lwp
}

# ends PID STATUS
ends() {
	local got=0

	wait "$1" || got=$?
	is "$got" "$2"
}

# make_setuid NAME MODE: a copy of the target that belongs to root.
make_setuid() {
	install -m "$2" "$(command -v cputrack-target)" "$1"
}

# For both architectures, as it has code for each.
setuid_program_keeps_its_privileges() {
	make_setuid setuid 4755
	track 0 -fe -o rows -c page-faults sh -c './setuid ids exec printenv MARK; echo "status $?"'
	is "$out" "$USER_ID 0"$'\nkept\nstatus 0'
	has "$err" '^cputrack: [0-9]+: the new program is set-user-ID.*it runs on$'
}
export MARK=kept
