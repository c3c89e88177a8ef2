#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# --probe on the kernel's own functions and types, against strace and the test module.
# kt-needs: CONFIG_DEBUG_INFO_BTF
# kt-kernels: !(*-arm64)
# kt-once: *
. "$KT_SRC/selftests/lib/ktracer.sh"

readonly ODD_NAME=$'=a,"b\n\e[1m'

# rows COLUMNS [OPTION...]: of run.kt, as CSV without its heading.
rows() {
	ktracedump --format csv -j0 -J "$@" run.kt | sed 1d
}

opened_paths_are_those_that_strace_sees() {
	local opener=do_filp_open

	grep -qw "$opener" /proc/kallsyms || opener=do_file_open
	ktracer -f --probe "$opener pathname retval" -o run.kt -- \
		strace -qq -o truth -e trace=openat cat /dev/null /no/such /dev/zero/x || true
	sed -E 's/^[^"]*"([^"]*)".* = (-1 ([A-Z]+).*|[0-9]+)$/\1,\3/' truth >wanted
	has "$(<wanted)" '/no/such,ENOENT'
	is "$(rows pathname,retval -f Comm::^cat -f Type::return | sed -E 's/,-(E[A-Z]+)$|,[^,]*$/,\1/')" \
		"$(<wanted)"
	has "$(rows Values -f pathname::null)" '"pathname=""/dev/null"" retval=""null"""'
}

large_reads_are_ranked_by_file() {
	head -c 600000 /dev/zero | tee big >"$ODD_NAME"
	# shellcheck disable=SC2016 # The inner shell expands it.
	ktracer -f --probe 'vfs_read name=file->f_path.dentry->d_name.name count if count > 100000' \
		-o run.kt -- sh -c 'dd if=big bs=100001 count=3; dd if=big bs=100000;
		dd if="$0" bs=200000 count=2' "$ODD_NAME" >/dev/null 2>&1
	is "$(ktracedump --format jsonl --top --by name run.kt | jq -c '[.name, .Hits]')" \
		$'["big",3]\n["=a,\\"b\\n\\u001b[1m",2]'
	is "$(rows name,count --last 1)" $'"\'=a,""b\\x0a\\x1b[1m",200000'
	not grep -q $'\e' <(ktracedump run.kt && ktracedump --tree run.kt)
	[ "$(total hits)" -gt 12 ]
	is "$(total records)" 5
}

slow_calls_alone_are_recorded_with_their_values() {
	ktracer -f --probe 'kttest_peek text=(char *)arg0 if duration > 1s && (long)arg1 != 9' -p "$BASHPID" -b
	echo 'peek length=4' >/dev/kttest
	echo 'peek length=5 us=1100000 result=7' >/dev/kttest
	echo 'peek length=6 us=1100000 result=9' >/dev/kttest
	ktracer -h
	ktracedump -o run.kt
	has "$(rows Type,text,Ret,DurNSec)" '^return,abcde,7,[1-9][0-9]{9,}$'
	has "$(ktracedump --tree run.kt)" ' s .* kttest_peek\(text="abcde"\) = 7'
	has "$(ktracedump --latency kttest_peek run.kt)" '1 call,.* text="abcde"'
	is "$(ktracedump --format perfetto run.kt |
		jq -c '.traceEvents[] | select(.ph == "X") | [.name, .dur > 1e6, .args.text]')" \
		'["kttest_peek",true,"abcde"]'
}

each_kind_of_value_reads_as_in_c() {
	printf '%s\n' '%probe do_sys_openat2 if filename == "/no/#such" # a comment' \
		'%probe hrtimer_nanosleep mode current reset=current->sched_reset_on_fork if mode == HRTIMER_MODE_REL' \
		'%probe ksys_write buf[1] pid_max ((struct task_struct)init_task).comm if count == 2 || fd & 0x40' \
		>list
	ktracer -f -I list -o run.kt -- sh -c 'cat /no/#such /no/other; sleep .01; chrt -R -o 0 sleep .01;
		printf xy; printf xyz' >/dev/null 2>&1
	is "$(ktracedump --format jsonl -j0 -J Values run.kt | jq -r .Values | sed 's/how=0x.*/how=P/')" \
		'dfd=-100 filename="/no/#such" how=P
mode=HRTIMER_MODE_REL current="sleep" reset=0
mode=HRTIMER_MODE_REL current="sleep" reset=1
buf=121 pid_max='"$(</proc/sys/kernel/pid_max)"' comm="swapper/0"'
	ktracer --list >saved
	is "$(ktracedump -NF run.kt | grep '^%probe')" "$(<saved)"
	is "$(ktracer --dry-run -I saved | sed 1d | sort)" "$(sed 's/ *# [0-9]* hits*$//' saved | sort)"
}

a_mistake_changes_nothing() {
	ktracer -f -a vfs_write
	refuses 1 "column 16: struct file has no member 'f_pth'; did you mean f_path" \
		-z --probe 'vfs_read file->f_pth'
	without_btf refuses 1 'column 10: .*lacks; arg0 to arg5, retval' -z --probe 'vfs_read count'
	state_is false false 1
}

the_report_of_a_run_can_name_values() {
	local peek="echo 'peek result=3' >/dev/kttest" report='--format csv -j0 -J'

	exits 0 ktracer -f --probe 'kttest_peek wanted=arg1' -D "$report wanted" -- sh -c "$peek"
	is "$out" $'wanted\n3'
	# The probe is now the module's, and not on the line.
	exits 0 ktracer -D "$report wanted" -- sh -c "$peek"
	is "$out" $'wanted\n3'
	exits 2 ktracer -z --probe 'vfs_read count' -D "$report cuont" -- touch ran
	has "$err" "no column is called 'cuont'"
	[ ! -e ran ]
	has "$(ktracer --list)" kttest_peek
}

arguments_and_results_work_without_btf() {
	without_btf ktracer -f --probe 'kttest_peek arg1 retval if retval < 0' -p "$BASHPID" -b
	echo 'peek result=3' >/dev/kttest
	echo 'peek result=-22' >/dev/kttest
	is "$(ktracedump --format csv -j0 -J Values | sed 1d)" '"arg1=0xffffffffffffffea retval=-EINVAL"'
}

a_condition_decides_a_stop_and_a_root() {
	ktracer -f --probe 'kttest_peek%graph arg1 if arg1 >= 2' -e kttest_peeked -p "$BASHPID" -b
	echo 'peek result=1' >/dev/kttest
	echo 'peek result=2' >/dev/kttest
	ktracer --probe 'kttest_peek%stop arg1 if arg1 == 4'
	for result in 3 4 5; do
		echo "peek result=$result" >/dev/kttest
	done
	is "$(ktracedump --format csv -j0 -J Type,Values,Note | sed 1d | tr '\n' ' ')" \
		'entry,arg1=2, event,, return,arg1=2, entry,arg1=4,trigger '
}

modprobe kttest
tap_case opened_paths_are_those_that_strace_sees
tap_case large_reads_are_ranked_by_file
tap_case slow_calls_alone_are_recorded_with_their_values
tap_case each_kind_of_value_reads_as_in_c
tap_case a_mistake_changes_nothing
tap_case the_report_of_a_run_can_name_values
tap_case arguments_and_results_work_without_btf
tap_case a_condition_decides_a_stop_and_a_root
tap_done
