#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-full-only: *
# kt-once: 6.1 !(6.1|*-arm64) *-arm64
#
# A module is traced from its init function onward at each load, also when it has been rebuilt.
. "$KT_SRC/selftests/lib/driver.sh"

# The later build, under the name of the first.
LC_ALL=C sed s/ktdriver_b/ktdriver_a/g "$KT_MODULES/ktdriver_b.ko" >rebuilt.ko

from_init_onward_at_each_load() {
	exits 0 ktracer -f -m ktdriver_a -b -t --list
	has "$err" "'ktdriver_a:\*' waits for its module"
	has "$out" $'Waiting:  ktdriver_a:\\*\n.*\nktdriver_a:\\* +# waiting$'
	visit "$DRIVER"
	# A load that fails is recorded too, and a new build brings its new functions.
	exits 1 insmod "$DRIVER" fail=1
	visit rebuilt.ko
	is "$(recorded Function)" "init probe sum init probe sum init probe extra sum"
	is "$(hooked)" 0
	has "$(ktracer --list)" '^ktdriver_a:\* +# waiting$'
}

wrapping_holds_for_one_build() {
	local way=wrap

	insmod "$DRIVER"
	ktracer -f --returns ktdriver_sum -b
	[[ $(ktracer --list --json) = *'"wrap"'* ]] || way=kretprobe
	rmmod ktdriver_a
	insmod "$DRIVER" seed=1
	has "$(ktracer --list --json)" "\"returns\":\"$way\""
	rmmod ktdriver_a
	# Its init function fails unless ktdriver_sum() gets all ten arguments.
	insmod rebuilt.ko seed=2
	has "$(ktracer --list --json)" '"returns":"kretprobe"'
	rmmod ktdriver_a
	is "$(recorded Ret -f Type::return)" "101 102"
	[ "$way" != wrap ] || has "$(ktracer -t)" '1 point changed from wrapping to kretprobes'
}

tap_case from_init_onward_at_each_load
tap_case wrapping_holds_for_one_build
tap_done
