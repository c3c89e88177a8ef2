#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Completion offers options, columns, events and kernel function names.
. "$KT_SRC/selftests/lib/tap.sh"

# shellcheck disable=SC1091
. /usr/share/bash-completion/bash_completion
# shellcheck source=completion/ktracer.bash
. "$KT_SRC/completion/ktracer.bash"

# offers WORD...: what Tab gives for the last word.
offers() {
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$* COMPREPLY=()
	COMP_POINT=${#COMP_LINE}
	_ktracer_complete "$1" 2>/dev/null
	printf '%s\n' "${COMPREPLY[@]}"
}

tap_is "a long option" "$(offers ktracer --lin)" --linear
tap_is "one with an optional argument" "$(offers ktracedump --top)" --top
tap_is "one with a short form too" "$(offers llcstat --sam)" --sample_period
tap_like "a short option" "$(offers cputrack -)" '^-T$'
tap_is "a column, in any case" "$(offers ktracedump -J call)" Caller
tap_is "a family of columns" "$(offers ktracedump -J global | xargs)" \
	"global0 global1 global2 global3"
tap_is "a format" "$(offers ktracedump --format js)" jsonl
tap_is "an event, after a comma" "$(offers ktracer --pmu cs,page-f)" cs,page-faults
tap_like "a kernel function" "$(offers ktracer -a vfs_rea)" '^vfs_read$'
tap_done
