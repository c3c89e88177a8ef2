#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-arm64)
# kt-once: *
# kt-full-only: *
#
# ktracer's actions and settings. Reading symbols is slow, so cases build on one another.
. "$KT_SRC/selftests/lib/ktracer.sh"
. "$KT_SRC/selftests/lib/ftrace_switch.sh"

modprobe -a kttest kttwin_a kttwin_b

fresh_module_is_idle() {
	has "$(ktracer -t)" '^OFF; Trace NOT active; Funcs NOT installed; NOT allocated;'
	is "$(ktracer --list --json)" '[]'
	exits 0 ktracer -h
	has "$err" 'nothing was running.*--help'
	refuses 1 'list is empty' -b
	refuses 1 'start tracing first' --mark early
}

dry_run_prints_and_changes_nothing() {
	exits 0 ktracer --dry-run -m 'kttwin_?' -a '!kttwin_call' -r kttwin_b:work --linear -w '>ran'
	has "$out" $'add 2 points\n(kttwin_[ab]:work\n){2}# would remove 1 point\nkttwin_b:work$'
	status_has '"allocated":false,"points":0,.*"linear":false'
	[ ! -e ran ]
}

install_start_and_halt() {
	ktracer -a kttest_checked -a work -I
	state_is false true 3
	is "$(hooked)" 3
	calls 9
	has "$(ktracer -B -t)" '^ON; Trace ACTIVE; Funcs INSTALLED; ALLOCATED;'
	calls 7
	ktracer -U
	state_is false false 3
	ktracer -b
	twin a 3
	twin b 5
	exits 0 ktracer -h
	is "$err" ""
	calls 9
	is "$(hooked)" 0
	is "$(total hits)" 15
}

list_is_hottest_first() {
	ktracer --list >saved
	has "$(<saved)" $'kttest_checked +# 7 hits\nkttwin_b:work +# 5 hits\nkttwin_a:work +# 3 hits$'
}

failed_line_changes_nothing() {
	local before

	before=$(ktracer -t)
	exits 1 ktracer -Z -z --linear -a kttest_target -a kttest_tagret
	has "$err" 'did you mean.*kttest_target.*-a kttest_tagret matches no'
	exits 1 ktracer -Z --strict -I - <<<'kttest_target no_such_function'
	has "$err" ':1: .*no_such_function.*--strict: 1 entry was skipped'
	refuses 1 'No such file' -f -I missing
	refuses 1 'no such process' -Z -p 4194304
	refuses 1 'this machine has only' -Z --cpus 8000
	refuses 1 'CPU 9: this machine has only 0-3' -Z --cpus 0,9
	refuses 1 'half of memory' -Z --linear -A 6000000
	refuses 1 'half of memory' --cpus 0 -A 6000000 --no-cpus
	refuses 2 'goes with -t' -f --json
	is "$(ktracer -t)" "$before"
}

failed_start_restores_the_list() {
	local before

	before=$(ktracer -t)
	echo 0 >/proc/sys/kernel/ftrace_enabled
	run ktracer -L
	echo 1 >/proc/sys/kernel/ftrace_enabled
	is "$status" 1
	has "$err" 'kernel.ftrace_enabled'
	is "$(ktracer -t)" "$before"
}

saved_list_gives_the_same_points() {
	ktracer -f -I saved
	state_is true true 3
	twin a 2
	twin b 4
	is "$(total hits)" 6
}

remove_hottest_spares_points_without_hits() {
	exits 0 ktracer -r 1 -r 20 --list --json
	is "$(jq -c 'map([.module, .function, .hits, .address[:4]])' <<<"$out")" \
		'[["kttwin_b","work",4,"0xff"]]
[["kttwin_a","work",2,"0xff"]]
[["kttest","kttest_checked",0,"0xff"]]'
	state_is true true 1
	is "$(hooked)" 1
}

ring_size_and_kind() {
	ktracer -h --cpus 0 -A 100 --linear -b
	taskset -pc 0 "$BASHPID"
	calls 5000
	status_has '"cpus":\[\{"cpu":0,"hits":5000,[^}]*"overwritten":0,"dropped":[1-9][0-9]*\}\]'
	has "$(ktracer -t)" $'linear.*\nCPUs: +0\n'
	[ "$(total kept)" -ge 100 ]
	ktracer --no-linear --no-cpus -Z
	is "$(total hits)" 0
	calls 5000
	status_has '"hits":5000,[^}]*"overwritten":[1-9].*"cpu":1,.*"linear":false,.*"cpu_list":null'
}

select_a_process() {
	local me=$BASHPID

	ktracer -Z -p 1
	calls 2
	ktracer -p "$me"
	calls 3
	status_has "\"pids\":\[1,$me\]"
	is "$(total hits)" 3
	has "$(ktracer -p all -t)" 'Tasks: +all'
}

globals_and_markers() {
	ktracer -Z --global kttest_u8 --global kttest_u16 --global kttest_u64:4 --global jiffies
	status_has 'kttest_u8","bytes":1.*kttest_u16","bytes":2.*"bytes":4.*jiffies","bytes":8'
	refuses 1 'limit is 4' --global kttest_u32
	echo 'set u16=4660' >/dev/kttest
	calls 1
	ktracer --mark 'phase two' --no-global
	status_has '"globals":\[\]'
	has "$(ktracedump --format csv -A)" 'kttest_checked.*,0x1234,.*phase two'
}

editing_keeps_tracing_and_last_point_leaves_none() {
	ktracer -Z -a kttest_target -r kttest_checked
	state_is true true 1
	calls 4
	echo call >/dev/kttest
	is "$(total hits)" 1
	ktracer -z
	is "$(hooked)" 0
}

light_set_clears_and_starts() {
	exits 0 ktracer -L -h --list
	has "$out" 'sys_read '
	not has "$out" kttest
}

exclusion_of_returns_spares_added_points() {
	ktracer -z -a work --returns 'work,!kttwin_a:work'
	has "$(ktracer --list | sort)" $'^kttwin_a:work .*\nkttwin_b:work%return '
}

limits_leave_out_points_that_the_line_removes() {
	ktracer --dry-run -a '__x64_sys_*,__do_sys_*,tcp_*' | sed -n '2,513p' >many
	without_btf ktracer -z --returns "$(<many)"
	without_btf refuses 1 'the limit is 512.*CONFIG_DEBUG_INFO_BTF' --returns kttest_target
	without_btf ktracer -f --returns kttest_target
	state_is false false 1
}

free_resets_everything() {
	ktracer --linear --cpus 1 -p 1 --pmu page-faults --profile 97 -f
	is "$(ktracer -t --json)" '{"on":false,"installed":false,"allocated":false,"points":0,'$(
		)'"cpus":[],"run_pid":null,"budget_percent":null,"cost":null,"linear":false,'$(
		)'"locks":false,"contention":false,"sched":false,'$(
		)'"cpu_list":null,"pids":[],"counters":[],"globals":[],"samplers":[],'$(
		)'"missed_samples":0,"throttles":0,"missed_returns":0,"missed_probes":0,'$(
		)'"kprobes_were_off":false,"pids_exited":false,'$(
		)'"tree_pids":[],"cgroup":null,"cgroup_processes":null,"waiting":[],'$(
		)'"reload_losses":{"points":0,"returns":0,"wraps":0,"probes":0},"wrapped_points":0,'$(
		)'"kretprobe_points":0,"roots":[],"stop":null}'
}

not_root() {
	exits 1 setpriv --reuid 65534 ktracer -t
	has "$err" '^ktracer: .*root'
	exits 125 setpriv --reuid 65534 ktracer -- true
	exits 1 setpriv --reuid 65534 ktracer -h
	has "$err" 'ktracer --help'
}

tap_case fresh_module_is_idle
tap_case dry_run_prints_and_changes_nothing
tap_case install_start_and_halt
tap_case list_is_hottest_first
tap_case failed_line_changes_nothing
can_switch_ftrace_off failed_start_restores_the_list &&
	tap_case failed_start_restores_the_list
tap_case saved_list_gives_the_same_points
tap_case remove_hottest_spares_points_without_hits
tap_case ring_size_and_kind
tap_case select_a_process
tap_case globals_and_markers
tap_case editing_keeps_tracing_and_last_point_leaves_none
tap_case light_set_clears_and_starts
tap_case exclusion_of_returns_spares_added_points
tap_case limits_leave_out_points_that_the_line_removes
tap_case free_resets_everything
tap_case not_root
tap_done
