# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests of the HTML page in Chromium.
. "$KT_SRC/selftests/lib/ktracer.sh"

# browse TRACE STEPS [WIDTH]: leaves what page-checks.js saw in the file "seen", and the
# fragment that the page then had in "fragment".
browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --enable-logging=stderr
		--virtual-time-budget=5000
		"--user-data-dir=$PWD/profile" "--window-size=${3-1280},1000") word

	[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
	ktracedump --format html "$1" >page.html || [[ $1 = *cut.kt ]]
	echo "<script>$(<"$KT_SRC/selftests/slow/page-checks.js")</script>" | cat page.html - >checked.html
	"${CHROMIUM:-chromium}" "${flags[@]}" --dump-dom "file://$PWD/checked.html#$2" \
		>dom 2>log
	# Errors, and anything that the page's policy kept it from fetching, show here.
	not grep CONSOLE log
	sed -n 's/^seen //p' dom | while read -r word; do
		printf '%b\n' "${word//%/\\x}"
	done >seen
	word=$(sed -n 's/^link //p' dom)
	printf '%b\n' "${word//%/\\x}" >fragment
}
