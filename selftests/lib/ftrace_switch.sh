# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# can_switch_ftrace_off CASE: succeeds, or skips CASE on a kernel that no longer allows that.
can_switch_ftrace_off() {
	local switch=/proc/sys/kernel/ftrace_enabled

	if { echo 0 >"$switch"; } 2>/dev/null; then
		echo 1 >"$switch"
	else
		tap_skip "$1" "this kernel refuses kernel.ftrace_enabled=0"
		return 1
	fi
}
