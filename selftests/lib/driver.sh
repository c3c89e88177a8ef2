# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For shell tests that load and unload ktdriver_a.ko.
. "$KT_SRC/selftests/lib/ktracer.sh"

# shellcheck disable=SC2034 # The tests use it.
readonly DRIVER=$KT_MODULES/ktdriver_a.ko

# visit FILE [PARAMETER...]: loads the driver and unloads it.
visit() {
	insmod "$@" && rmmod ktdriver_a
}

# recorded COLUMNS [OPTION...]: every record, in one line.
recorded() {
	local csv

	csv=$(ktracedump --format csv -j0 -J "$@")
	[[ $csv = *$'\n'* ]] || return 0
	csv=${csv#*$'\n'}
	csv=${csv//ktdriver_/}
	echo "${csv//$'\n'/ }"
}
