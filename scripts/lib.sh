# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Shared by the scripts that run on the host.

KT_SRC=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
export KT_SRC
KT_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/ktracer
PATH=$PATH:/usr/sbin:/sbin
BACKPORTS=trixie-backports

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# list_items FILE...: the lines of list files, without comments and blank lines.
list_items() {
	sed -e 's/[[:space:]]*#.*//' -e '/^$/d' "$@"
}

# kernel_arch KERNEL: the Debian architecture of a guest kernel.
kernel_arch() {
	case $1 in
	*-arm64) echo arm64 ;;
	*) echo amd64 ;;
	esac
}

# kernel_option KDIR NAME: the value of CONFIG_NAME in a kernel's build tree, if it is set.
kernel_option() {
	sed -n "s/^CONFIG_$2=//p" "$1/include/config/auto.conf"
}

# host_suite: the Debian release that this machine runs, such as "bookworm".
host_suite() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# stable_suite: the same, or Debian 13 on a machine that runs neither 12 nor 13.
stable_suite() {
	[ "$(host_suite)" = bookworm ] && echo bookworm || echo trixie
}

# kernel_suite KERNEL: the part of Debian's archive that a guest kernel comes from, if any.
kernel_suite() {
	case $1 in
	local*) ;;
	6.1) echo bookworm ;;
	6.12 | 6.12-*) stable_suite ;;
	*) echo "$BACKPORTS" ;;
	esac
}

# cached NAME FILL...: print the cache folder NAME, first running "FILL... FOLDER"
# to fill it if need be. Checkouts share the cache, so one fills and the rest wait.
# Call it as a command of its own: in a condition, the shell would ignore FILL's errors.
cached() {
	local dir=$KT_CACHE/$1

	shift
	if [ ! -e "$dir/.complete" ]; then
		mkdir -p "${dir%/*}"
		(
			set -e
			flock -n 9 || { say "waiting for another process to fill $dir"; flock 9; }
			[ ! -e "$dir/.complete" ] || exit 0
			rm -rf "$dir"
			mkdir "$dir"
			"$@" "$dir" >&2
			touch "$dir/.complete"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}
