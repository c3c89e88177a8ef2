# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Sourced in a guest.

# Unload every out-of-tree module, newest first; fail if one stays. Only ktracer_landing may.
unload_modules() {
	local name rest pass left

	# A process that was just killed may hold a module for a moment longer.
	for pass in {1..20}; do
		left=()
		while read -r name rest; do
			[[ $rest != *\(*O*\) || $name = ktracer_landing ]] || left+=("$name")
		done </proc/modules
		[ ${#left[@]} -gt 0 ] || return 0
		rmmod "${left[@]}" 2>/dev/null || sleep "$((pass / 10)).2"
	done
	rmmod "${left[@]}"
}
