#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A kernel that lacks a needed option gets a build error that names it.
. "$KT_SRC/selftests/lib/tap.sh"

options=(X86_64 MODULES FUNCTION_TRACER DYNAMIC_FTRACE DYNAMIC_FTRACE_WITH_ARGS KALLSYMS
	PERF_EVENTS SYSFS)

preprocess() {
	run gcc -E -o /dev/null "${options[@]/#/-DCONFIG_}" "$@" "$KT_SRC/kmod/requires.h"
}

preprocess
tap_is "these options are enough" "$status" 0
for option in "${options[@]}"; do
	preprocess "-UCONFIG_$option"
	tap_like "CONFIG_$option is named" "$err" "error.*needs a kernel with CONFIG_$option\\b"
done
tap_done
