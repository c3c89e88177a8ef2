# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Fetch and unpack Debian packages without installing them, and without root.

# host_mirror REGEX: the address from which this machine gets the first suite that matches.
host_mirror() {
	# shellcheck disable=SC2016 # apt expands these.
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v suite="^($1)\$" '$1 ~ suite && !found++ { print $2 }'
}

# apt_sources SUITE: a sources.list for a Debian release, or for its backports.
apt_sources() {
	local release=${1%-backports} main=${KT_MIRROR-} security=${KT_MIRROR:+${KT_MIRROR%/}-security}
	local entry="deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
	local known='bookworm|trixie|forky|(old)*stable|testing'

	: "${main:=$(host_mirror "$known")}" "${security:=$(host_mirror "($known)-security")}"
	[ -n "$main" ] || die "apt knows no Debian mirror here: put the address of one in KT_MIRROR"
	echo "$entry $main $release main"
	[ -z "$security" ] || echo "$entry $security $release-security main"
	[ "$release" = "$1" ] || echo "$entry $main $1 main"
}

# apt_open SUITE ARCH DIR: point the functions below at fresh, private package lists in DIR.
apt_open() {
	command -v apt-get >/dev/null ||
		die "Debian's kernels are fetched with apt; without it, boot your own with KDIR="
	APT_SUITE=$1 APT_DIR=$3/apt
	mkdir -p "$APT_DIR"/{lists/partial,archives/partial}
	: >"$APT_DIR/status"
	apt_sources "$1" >"$APT_DIR/sources.list"
	printf 'Package: *\nPin: release n=%s-backports\nPin-Priority: 500\n' "${1%-backports}" \
		>"$APT_DIR/preferences"
	# The host's hooks are about the host's lists and archives.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke{,-Success} >"$APT_DIR/conf"
	APT_OPTIONS=(-c "$APT_DIR/conf" -o "APT::Architecture=$2" -o "APT::Architectures=$2"
		-o "Dir::Etc::SourceList=$APT_DIR/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::Etc::Preferences=$APT_DIR/preferences" -o Dir::Etc::PreferencesParts=/dev/null
		-o APT::Default-Release=
		-o "Dir::State::Lists=$APT_DIR/lists" -o "Dir::State::status=$APT_DIR/status"
		-o "Dir::Cache=$APT_DIR" -o "Dir::Cache::archives=$APT_DIR/archives"
		-o Dir::Cache::pkgcache=pkgcache.bin -o "APT::Sandbox::User=$(id -un)"
		-o Debug::NoLocking=1 -o Acquire::Languages=none -o Acquire::Retries=3)
	apt-get "${APT_OPTIONS[@]}" -qq update
}

apt_close() {
	rm -rf "$APT_DIR"
}

# apt_depends PACKAGE REGEX: the direct dependencies of PACKAGE that match.
apt_depends() {
	apt-cache "${APT_OPTIONS[@]}" depends "$1" | sed -n 's/^ *Depends: //p' | grep -E "$2" ||
		die "found no $1 in Debian's $APT_SUITE: is apt online, with the security archive?"
}

# apt_names PREFIX: the packages whose names start like that, oldest version first.
apt_names() {
	apt-cache "${APT_OPTIONS[@]}" pkgnames "$1" | sort -V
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
