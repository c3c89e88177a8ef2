#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: 6.12 local
# kt-needs: CONFIG_DEBUG_INFO_BTF CONFIG_KRETPROBES
# kt-full-only: *
#
# How ktracer traces each return, and what --graph and --depth make of the list.
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly TRACING=/sys/kernel/tracing

modprobe kttest

# The task's records, with a sign for an entry or a return.
records() {
	ktracedump --format csv -A -j0 -J Type -J Function |
		sed -E '1d; s/^entry,(kttest_(tree_)?)?/+/; s/^return,(kttest_(tree_)?)?/-/' | xargs
}

each_function_gets_the_way_that_suits_it() {
	exits 0 ktracer --dry-run --returns 'vfs_read,do_mmap,_printk,foo.isra.0,schedule_timeout' \
		--returns mutex_lock,kttest_hookless
	has "$out" 'vfs_read%return +# wrapped'
	has "$out" 'mutex_lock%return +# wrapped'
	has "$out" 'do_mmap%return +# by kretprobe: with arguments on the stack'
	has "$out" '_printk%return +# by kretprobe: variadic'
	has "$out" 'foo.isra.0%return +# by kretprobe: cloned'
	has "$out" 'schedule_timeout%return +# by kretprobe: .*wchan'
	has "$out" 'kttest_hookless +# no return: .*no ftrace hook'
	has "$err" '^ktracer: no returns for kttest:kttest_hookless: .*entries are still recorded$'
}

a_hook_that_another_tracer_holds_gets_a_kretprobe() {
	ktracer -f --returns kttest_long,kttest_int -b
	echo kttest_long >"$TRACING/set_ftrace_filter"
	echo function >"$TRACING/current_tracer"
	echo return >/dev/kttest
	run ktracer --returns kttest_long,kttest_int -t
	echo return >/dev/kttest
	echo nop >"$TRACING/current_tracer"
	echo >"$TRACING/set_ftrace_filter"
	has "$out" 'Returns: +1 wrapped, 1 by kretprobe.*Missed returns: 1'
	is "$(records)" '+long +int -int +long -long +int -int'
}

a_graph_records_its_root_to_its_depth() {
	ktracer -f --graph kttest_tree_recurse --depth 1 -a 'kttest_tree_*' -b
	echo tree >/dev/kttest
	# The inner call of the root is a root again.
	is "$(records)" '+recurse +recurse +leaf -leaf -recurse +leaf -leaf -recurse'
	exits 0 ktracer -t -Z --graph kttest_tree_detour%depth=0 -r kttest_tree_recurse -t --json
	has "$out" '"roots":\[\{"function":"kttest_tree_recurse","module":"kttest",[^}]*"depth":1\}\]'
	has "$out" '"roots":\[\{"function":"kttest_tree_detour",[^}]*"depth":0\}\]'
	has "$out" '"wrap_ns":[1-9]'
	echo tree >/dev/kttest
	is "$(records)" '+detour -detour'
}

later_edits_keep_the_graph() {
	exits 0 ktracer -f -a kttest_long -b --graph kttest_values -a kttest_int -Z -t
	has "$out" 'Returns: +3 wrapped.*Graph: +only inside kttest:kttest_values'
	echo return >/dev/kttest
	refuses 1 'without the last root, 2 other points' -r kttest_values
	exits 0 ktracer -r 9 --list
	has "$out" $'kttest_(long|int)%return .*\nkttest:kttest_values%graph%return +# 1 hit$'
	ktracer -I - <<<"${out##*$'\n'}"
	state_is true true 1
	refuses 1 'kttest_hookless: .*cannot be a root' --graph kttest_hookless
}

a_root_alone_brings_in_every_function() {
	exits 0 ktracer -f --graph kttest_tree_root --stop-when 'kttest_tree_root>100s' --list
	has "$err" '^ktracer: [0-9,]+ functions record entries but no returns: .*cloned.*--dry-run'
	echo "$out" >saved
	[ "$(grep -c %return saved)" -gt 10000 ]
	grep -q '^do_mmap  *#' saved
	grep -q '^kttest:kttest_tree_root%graph%slow=100s ' saved
	not grep -E '^(get_kprobe|kprobe_ftrace_handler|pre_handler_kretprobe)\b' saved
	ktracer -f -I saved --list >again 2>/dev/null
	cmp saved again

	# A short sleep could be over before the task has left its CPU.
	echo 'tree us=1000000' >/dev/kttest
	ktracer -h
	records >all
	has "$(<all)" '^\+root .* \+sleep \+usleep_range_state .* -schedule .* -sleep .*-root$'
	not grep -E '[+-][a-z_]*(kprobe|kretprobe|rethook|objpool)' all
}

tap_case each_function_gets_the_way_that_suits_it
tap_case a_hook_that_another_tracer_holds_gets_a_kretprobe
tap_case a_graph_records_its_root_to_its_depth
tap_case later_edits_keep_the_graph
tap_case a_root_alone_brings_in_every_function
tap_done
