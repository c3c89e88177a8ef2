#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The manual pages format cleanly, and name every option and column that --help does.
. "$KT_SRC/selftests/lib/tap.sh"
# shellcheck source=completion/ktracer.bash
. "$KT_SRC/completion/ktracer.bash"

# lacking PAGE: the words on stdin that it does not have.
lacking() {
	local word

	groff -t -man -Tascii -rHY=0 -rLL=2000n -P-cbou "$KT_SRC/docs/man/$1" >page
	while read -r word; do
		grep -qwF -- "$word" page || echo "$word"
	done | xargs
}

for page in "$KT_SRC"/docs/man/*; do
	tap_is "${page##*/} formats cleanly" "$(groff -t -man -ww -z -Tutf8 "$page" 2>&1)" ""
done

for command in ktracer:--help ktracedump:--help cputrack:-h cpuwalk:-h llcstat:-h ktprof:-h; do
	words=("${command%:*}")
	_ktracer_options "${command#*:}" | xargs -n1 printf '%s\n' >options
	tap_check "${words[0]} lists options" test "$(wc -l <options)" -ge 2
	tap_is "${words[0]}.1 has them all" "$(lacking "${words[0]}.1" <options)" ""
done
tap_is "ktracedump.1 has every column" \
	"$(_ktracer_columns | grep -v '[1-9]$' | lacking ktracedump.1)" ""
tap_done
