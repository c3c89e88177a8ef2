# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For a guest that has had ktracer installed, and has nothing of the checkout on its PATH.

# Hide the host's kernels, and this one's thousands of modules, which depmod would read.
use_only_this_kernel() {
	local dir

	dir=/lib/modules/$(uname -r)
	mount -t tmpfs modules /lib/modules && mkdir "$dir" &&
		touch "$dir"/modules.{order,builtin,builtin.modinfo}
}

# The command loads both modules by itself.
trace_a_known_call() {
	echo "traced $(cd / && ktracer --returns ksys_sync -D '--format csv -j0 -J Comm -J Type' -- sync |
		sed 1d | xargs)"
	ktracer -t | grep ^Returns:
}

list_leftovers() {
	local left

	shopt -s nullglob
	left=(/usr/{,local/}{bin/{ktracer*,ktracedump*,cputrack*,cpuwalk*,ktprof*},include/ktracer*}
		/usr/{,local/}share/{doc,man/man?,bash-completion/completions}/kt[rp]*
		/usr/src/ktracer* /var/lib/dkms/ktracer* /lib/modules/*/updates/{,dkms/}ktracer*)
	echo left: "${left[@]}"
}
