#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Only the code that reads rings knows the module's records. All the rest works on events.
. "$KT_SRC/selftests/lib/tap.sh"

# files_naming REGEX: the sources of the tools in which it occurs.
files_naming() {
	(cd "$KT_SRC/tools" && grep -rlE --include='*.[ch]' "$1" . | LC_ALL=C sort | xargs)
}

tap_is "the ring's readers alone name its records" \
	"$(files_naming '\bstruct kt_(record|item)\b|\bKT_(REC|RECF|ITEM)_')" \
	"$(echo ./lib/live/{convert.c,convert.h,ring.c,transcode.c} ./lib/vmcore/salvage.c)"
tap_is "the converter alone decodes a preemption count" \
	"$(files_naming '\bKT_CTX_|\bkt_context_layout\b|info(\.|->)context\b')" \
	"./lib/live/convert.c ./lib/live/convert.h"
tap_done
