#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What ktracer decides from its words alone, before it looks for the module.
. "$KT_SRC/selftests/lib/ktracer.sh"

# Whatever goes wrong here, the host's kernel is left alone: a dry run loads and changes nothing.
ktracer() {
	command ktracer --dry-run "$@"
}

help_and_version_do_nothing_else() {
	exits 0 ktracer -f --help
	has "$out" '^Usage: ktracer'
	is "$err" ""
	is "$(ktracer '-?')" "$out"
	is "$(ktracer --version)" "ktracer $(<"$KT_SRC/VERSION")"
}

manual_has_every_option() {
	local manual option options

	manual=$(sed -n '/^\.TP/{n;s/\\f[A-Z]/ /g;s/\\//g;p}' "$KT_SRC/docs/man/ktracer.1")
	mapfile -t options < <(ktracer --help | awk '/^  -/ { print $1 }')
	[ "${#options[@]}" -gt 30 ]
	for option in "${options[@]}"; do
		grep -qwF -- "$option" <<<"$manual" || is "no entry" "$option"
	done
}

unknown_words() {
	refuses 2 'nothing to do.*--help'
	refuses 2 'nothing to do' --strict
	refuses 2 "unknown option '-x'" -tx
	refuses 2 "unknown or ambiguous option '--li'" --li
	refuses 2 "unknown or ambiguous option '--lists'" --lists
	refuses 2 "unknown option '--'" -t-
	refuses 2 "unexpected 'funclist'" funclist
	refuses 2 'takes no argument' --linear=1
}

missing_arguments() {
	local option

	for option in -a -m -r -A -p -P --cgroup -g -w -D -o --graph --depth --cpus --global --mark --; do
		refuses 2 "$option needs" "$option"
	done
	refuses 2 'looks like an option' -a -b
	refuses 2 '-o needs a file' -o -t
	refuses 2 '-a: ' -a ''
}

bad_values() {
	local value

	for value in 0 -1 1k '' 6000001 99999999999999999999; do
		refuses 2 'limit of 6,000,000' -A "$value"
	done
	for value in 0 -1 5s nan 1e3 . 1.2.3 ''; do
		refuses 2 'number of seconds' -g "$value"
	done
	for value in 0 -5 bash 4294967297; do
		refuses 2 'process id' -p "$value"
	done
	for value in '' a 1- 3-1 '0,' 0,,1 8192 0-99999999999999999999; do
		refuses 2 'CPU numbers' --cpus "$value"
	done
	for value in 0 0% -1% 101 2%% % 2x 1e1 1.2.3 ''; do
		refuses 2 'give a percentage' --budget "$value" -g 1
	done
	for value in 3 0 -4 4x ''; do
		refuses 2 '1, 2, 4 or 8' "--global=jiffies:$value"
	done
	for value in -1 251 2x ''; do
		refuses 2 'from 0 to 250' --graph vfs_read "--depth=$value"
	done
	refuses 2 'address starts with 0x' -r 18446744071578845184
	refuses 2 'limit of 255' --mark "$(printf '%0256d' 0)"
}

options_that_disagree() {
	refuses 2 'only one' -g 1 -w true
	refuses 2 'only one' -w true -- true
	refuses 2 '--budget needs a run' -R --budget 2%
	refuses 2 'twice' -o a -o b
	refuses 2 'twice' --graph f --depth 1 --graph g --depth 2
	refuses 2 '--depth goes with --graph' -a vfs_read --depth 1
	refuses 2 'in its place' -D -a -o a -g 1
	refuses 2 'needs a run' -b -D -a
	refuses 2 'needs a run' -b --all-tasks
	refuses 2 'use -w' -p 1 -- true
	refuses 2 'use -w' --cgroup / -- true
	refuses 2 'contradict' -P 1 --all-tasks -g 1
	refuses 2 'contradict' -p 1 --all-tasks -g 1
}

bad_report_options_are_caught_first() {
	refuses 2 'quote is not closed' -D "-f 'Comm::a b" -- true
	exits 2 ktracer -D --no-such-option -- true
	has "$err" 'no-such-option'
	exits 2 ktracer -D '-J NoSuchColumn' -- true
	has "$err" 'NoSuchColumn'
	exits 2 ktracer -D '-f NoSuchColumn::x' -g 1
	exits 2 ktracer -D other.kt -g 1
	exits 0 ktracer -D '--format csv -J arg0 --from some-marker' -g 1
	is "$out$err" ""
}

unreadable_lists() {
	refuses 1 'missing.*No such file' -I missing
	refuses 1 'no entries' -I - <<<'# only a comment'
	refuses 1 'limit' -I - < <(yes vfs_read)
}

names_cannot_steer_the_terminal() {
	refuses 1 'a[?]b[?][?]c' -I $'a\eb\xc2\x9bc'
}

unwritable_outputs() {
	refuses 1 'cannot write .*Is a directory' -g 1 -o .
	refuses 1 'cannot create missing/run.kt' -g 1 -o missing/run.kt
	refuses 1 'cannot create missing/' -g 1 -o missing/
}

tap_case help_and_version_do_nothing_else
tap_case manual_has_every_option
tap_case unknown_words
tap_case missing_arguments
tap_case bad_values
tap_case options_that_disagree
tap_case bad_report_options_are_caught_first
tap_case unreadable_lists
tap_case names_cannot_steer_the_terminal
tap_case unwritable_outputs
tap_done
