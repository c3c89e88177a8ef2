# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Fetch and unpack Debian packages without installing them, and without root.

# apt_open ARCH DIR: point the functions below at fresh, private package lists in DIR.
apt_open() {
	APT_DIR=$2/apt
	mkdir -p "$APT_DIR"/{lists/partial,archives/partial}
	: >"$APT_DIR/status"
	# The host's hooks are about the host's lists and archives.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke{,-Success} >"$APT_DIR/conf"
	APT_OPTIONS=(-c "$APT_DIR/conf" -o "APT::Architecture=$1" -o "APT::Architectures=$1"
		-o "Dir::State::Lists=$APT_DIR/lists" -o "Dir::State::status=$APT_DIR/status"
		-o "Dir::Cache=$APT_DIR" -o "Dir::Cache::archives=$APT_DIR/archives"
		-o Dir::Cache::pkgcache=pkgcache.bin -o "APT::Sandbox::User=$(id -un)"
		-o Debug::NoLocking=1 -o Acquire::Languages=none -o Acquire::Retries=3)
	# A source that has nothing for ARCH is no reason to stop.
	apt-get "${APT_OPTIONS[@]}" -qq update || say "some package lists could not be fetched"
}

apt_close() {
	rm -rf "$APT_DIR"
}

# apt_depends PACKAGE REGEX: the direct dependencies of PACKAGE that match.
apt_depends() {
	apt-cache "${APT_OPTIONS[@]}" depends "$1" | sed -n 's/^ *Depends: //p' | grep -E "$2" ||
		die "cannot resolve $1: is this Debian 12, online, with the security archive?"
}

apt_extract() {
	local deb

	for deb in "$APT_DIR"/archives/*.deb; do
		dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
}

# apt_unpack ROOT PACKAGE...: unpack exactly these packages under ROOT.
apt_unpack() {
	say "downloading ${*:2}"
	(cd "$APT_DIR/archives" && apt-get "${APT_OPTIONS[@]}" -qq download "${@:2}")
	apt_extract "$1"
}

# apt_unpack_closure ROOT PACKAGE...: the same, with all that they depend on.
apt_unpack_closure() {
	say "downloading ${*:2}, with their dependencies"
	apt-get "${APT_OPTIONS[@]}" -qq -y --download-only --no-install-recommends install "${@:2}"
	apt_extract "$1"
}
