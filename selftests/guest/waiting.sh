#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(*-arm64)
# kt-once: *
# kt-full-only: *
#
# Entries that wait for a module, and what takes them away again.
. "$KT_SRC/selftests/lib/driver.sh"

readonly TRACING=/sys/kernel/tracing

a_run_streams_two_loads() {
	ktracer -f -m "$DRIVER" -o two.kt -- sh -c \
		"insmod $DRIVER seed=7 && rmmod ktdriver_a && insmod $DRIVER seed=9 && rmmod ktdriver_a"
	is "$(recorded Function,Module,Caller,Arg0 -f Function::probe two.kt)" \
		"probe,a,init,0x7 probe,a,init,0x9"
}

listed_points_come_back_and_removed_ones_do_not() {
	insmod "$DRIVER"
	ktracer -f -m ktdriver_a -r ktdriver_probe -b
	rmmod ktdriver_a
	visit "$DRIVER"
	ktracer -r ktdriver_a:ktdriver_sum
	visit "$DRIVER"
	is "$(recorded Function)" "init sum init"

	ktracer --list >saved
	ktracer -f -I saved 2>/dev/null
	visit "$DRIVER"
	is "$(recorded Function)" init
	ktracer -r 'ktdriver_a:*'
	status_has '"waiting":\[\]'
}

a_probe_is_not_carried_over() {
	insmod "$DRIVER"
	ktracer -f --probe 'ktdriver_probe arg0 if arg0 == 5' -b
	rmmod ktdriver_a
	visit "$DRIVER" seed=6
	exits 0 ktracedump --format csv -j0 -J Function,Values
	is "$out" $'Function,Values\nktdriver_probe,'
	has "$err" '1 point came back without the values and condition'
}

without_kprobes_entries_remain() {
	ktracer -f --returns 'ktdriver_a:*' -b 2>/dev/null
	echo 0 >/sys/kernel/debug/kprobes/enabled
	visit "$DRIVER"
	echo 1 >/sys/kernel/debug/kprobes/enabled
	is "$(recorded Function,Type)" "init,entry probe,entry sum,entry"
	has "$(ktracedump)" 'Warning: +as modules were loaded, 3 points got no returns'
}

a_waiting_root_silences_the_rest() {
	ktracer -f -a vfs_read -m ktdriver_a --graph ktdriver_a:ktdriver_init -b 2>/dev/null
	visit "$DRIVER"
	refuses 1 'without the last root' -r ktdriver_a:ktdriver_init
	is "$(recorded Function,Type -f Function::'vfs_read|ktdriver_')" \
		"init,entry probe,entry sum,entry sum,return probe,return init,return"
}

mistakes_change_nothing() {
	ktracer -f
	exits 1 ktracer -m ktdrivr_a
	has "$err" "no module 'ktdrivr_a' is loaded or installed; did you mean ktdriver_a"
	exits 1 ktracer -a "$DRIVER:ktdriver_prob"
	has "$err" 'its file has no such function; did you mean ktdriver_probe'
	status_has '"waiting":\[\]'
}

# ftrace forgets a module's name once it has used it, and would then trace everything.
ftrace_sees_the_same_of_a_real_driver() {
	local theirs

	exits 1 ktracer -f -a nbd:nbd_ioclt
	has "$err" 'did you mean nbd_ioctl'
	ktracer -f -m nbd -b 2>/dev/null
	echo ksys_sync >"$TRACING"/set_ftrace_filter
	echo function >"$TRACING"/current_tracer
	for _ in 1 2; do
		echo '*:mod:nbd' >>"$TRACING"/set_ftrace_filter
		modprobe nbd nbds_max=1
		: </dev/nbd0
		theirs+=$(sed -nE 's/^[^#].*: ([^ ]+) (\[nbd\] )?<-.*/\1/p' "$TRACING"/trace)$'\n'
		rmmod nbd
		# What ran at the unloading has lost its name there.
		echo >"$TRACING"/trace
	done
	echo nop >"$TRACING"/current_tracer
	echo >"$TRACING"/set_ftrace_filter
	is "$(recorded Function -f 'Function::^nbd_(init|dev_add|open|release)$')" \
		"$(grep -E '^nbd_(init|dev_add|open|release)$' <<<"${theirs//init_module/nbd_init}" | xargs)"
	has "$theirs" '(nbd_init|init_module).*nbd_open.*(nbd_init|init_module).*nbd_open'
}

tap_case a_run_streams_two_loads
tap_case listed_points_come_back_and_removed_ones_do_not
tap_case a_probe_is_not_carried_over
tap_case without_kprobes_entries_remain
tap_case a_waiting_root_silences_the_rest
tap_case mistakes_change_nothing
if modinfo -n nbd 2>/dev/null | grep -q '\.ko'; then
	tap_case ftrace_sees_the_same_of_a_real_driver
else
	tap_skip ftrace_sees_the_same_of_a_real_driver "this kernel has no nbd module (CONFIG_BLK_DEV_NBD=m)"
fi
tap_done
