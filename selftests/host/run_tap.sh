#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The runner must not take a broken test for a good one.
. "$KT_SRC/selftests/lib/tap.sh"

# judged NAME VERDICTS LINE...
judged() {
	tap_is "$1" "$(printf '%s\n' "${@:3}" | awk -f "$KT_SRC/selftests/run-tap.awk" |
		cut -f1 | xargs)" "$2"
}

judged "each case counts once" "pass fail skip" \
	1..3 "ok 1 a" "not ok 2 b" "ok 3 c # SKIP why" "# exit status 1"
judged "a file may skip as a whole" skip "1..0 # SKIP why" "# exit status 4"
judged "silence fails" fail "# exit status 0"
judged "a crash fails" "pass fail" 1..1 "ok 1 a" "# exit status 139"
judged "a timeout fails" "pass fail" 1..1 "ok 1 a" "# exit status 124"
judged "stopping short of the plan fails" "pass fail" 1..2 "ok 1 a" "# exit status 0"
judged "a missing plan fails" "pass fail" "ok 1 a" "# exit status 0"
judged "a log that is cut off fails" "pass fail" 1..1 "ok 1 a"
tap_done
