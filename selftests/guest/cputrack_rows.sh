#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-*)
# kt-once: *
# shellcheck disable=SC2016 # Scripts for sh and awk.
#
# cputrack's rows for a command that it starts, against page faults known by construction.
. "$KT_SRC/selftests/lib/cputrack.sh"

# The layout of the address space moves a program's own faults by a few.
ten_thousand_pages_are_ten_thousand_faults() {
	local none

	exits 0 "${AS_USER[@]}" setarch -R cputrack -T 0 -c page-faults cputrack-target touch=00000
	none=$(fields exit 4)
	exits 0 "${AS_USER[@]}" setarch -R cputrack -T 0 -c page-faults cputrack-target touch=10000
	is "$(($(fields exit 4) - none))" 10000
}

layout_is_that_of_solaris() {
	track 0 -t -c pic3=task-clock,pic1=page-faults cputrack-target fork touch=5000 exit=9
	is "${out%%$'\n'*}" "   time lwp      event       tsc      pic1      pic3 "
	has "$out" $'\n[ 0-9]{3}\\.[0-9]{3}   1       fork {31}# [0-9]+\n'
	has "$out" $'\n[ 0-9]{3}\\.[0-9]{3}   1       exit +[1-9][0-9]* [ 0-9]{9} +[0-9]+ $'
	is "$(story)" "1:fork 1:exit"
	near "$(fields exit 5)" 0 1000
	is "$err" ""
}

each_of_200_threads_has_its_own_count() {
	ulimit -Sn 64
	track 0 -n -c page-faults,task-clock cputrack-target threads=200 touch=1
	awk '
		$3 == "lwp_create" { created++; bad += $4 != 0 }
		$3 == "lwp_exit" { ended++; sum += $4; extra = $4 - ($2 - 1)
			if (extra < 0 || extra > 8) { print; bad++ } }
		$3 == "exit" { total = $4 }
		END { print created, ended, sum, total
			exit bad || created != 200 || ended != 200 || total < sum }' <<<"$out"
}

# From the start of lwp 100 until its end there are over 200 pauses, and a tick outlasts -T.
slow_ticks_do_not_come_between_all_pauses() {
	local ticks

	ulimit -n 4096
	track 0 -T 0.001 -o rows -c "$(printf 'faults,%.0s' {1..16})" \
		cputrack-target threads=200 touch=0
	ticks=$(grep -c ' 100       tick' rows || true)
	near "$ticks" 0 150
}

command_keeps_its_descriptor_limit_and_gains_no_descriptor() {
	local script='ulimit -Sn; cd /proc/self/fd; echo *'

	ulimit -Sn 64
	track 0 -o rows -c page-faults sh -c "$script"
	is "$out" "$(sh -c "$script")"
}

command_keeps_its_blocked_and_ignored_signals() {
	local odd=(env --block-signal=USR1 --ignore-signal=CHLD)
	local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)

	exits 0 "${AS_USER[@]}" "${odd[@]}" cputrack -o rows -c page-faults "${show[@]}"
	is "$out" "$("${odd[@]}" "${show[@]}")"
}

running_out_of_descriptors_is_explained() {
	ulimit -n 20
	track 1 -o rows -c page-faults cputrack-target threads=30 touch=1 say=finished
	has "$err" 'out of file descriptors.*ulimit -Hn'
	is "$out" finished
}

script_is_followed_through_fork_and_exec() {
	local parent child

	track 0 -nfev -c page-faults sh -c 'cputrack-target touch=2000; echo $$ >pid'
	parent=$(<pid)
	child=$(fields exec 2)
	is "$(awk -v p="$parent" '{ printf "%s:%s ", $2 == p ? "p" : "c", $4 }' <<<"$out")" \
		"p:init_lwp p:fork c:init_lwp c:fini_lwp c:exec c:exec c:init_lwp c:fini_lwp $(
		)c:exit p:fini_lwp p:exit "
	has "$out" " $parent   1       fork +# $child"$'\n'
	has "$out" " $child   1       exec +# 'cputrack-target touch=2000'"$'\n'
	# The child counts from zero, and on across its exec.
	has "$(fields init_lwp 5)" "^0 0 $(fields exec 5)$"
	has "$(fields exit 5)" '^2[0-4][0-9][0-9] [0-9]{2,3}$'
}

N_lets_each_process_go_and_the_command_runs_on() {
	rm -f gate
	mkfifo -m 666 gate
	exec 5<>gate
	"${AS_USER[@]}" cputrack -nf -T 1 -N 2 -o rows -c page-faults \
		cputrack-target fork line say=finished <gate >said
	out=$(<rows)
	is "$(fields tick 2 | xargs -n1 | sort -u | wc -l)" 2
	is "$(fields exit 2)" ""
	echo >&5
	wait_until file_has said finished
}

command_can_trace_a_child_that_is_not_followed() {
	track 0 -c page-faults cputrack-target seize=50
	is "$err" ""
}

tracking_ends_at_exec_without_e() {
	track 1 -o rows -c page-faults cputrack-target touch=1000 exec cputrack-target say=on
	is "$out" on
	has "$err" 'ends at exec.*-e'
	out=$(<rows)
	is "$(story)" "1:exec 1:exec"
	near "$(fields exec 4)" 1200 200
}

failed_exec_loses_nothing() {
	track 0 -c page-faults cputrack-target touch=1000 exec /no/such/program touch=1000
	is "$(story)" 1:exit
	near "$(fields exit 4)" 2200 200
}

exec_by_another_thread() {
	track 0 -ev -c page-faults cputrack-target aside touch=1000 exec cputrack-target touch=1000
	is "$(story)" "1:init_lwp 2:init_lwp 2:lwp_create 1:fini_lwp 2:fini_lwp 2:exec 1:exec $(
		)1:init_lwp 1:fini_lwp 1:exit"
	near "$(fields exit 4)" 2300 300
}

main_thread_may_end_first() {
	track 0 -c page-faults cputrack-target heir touch=1000
	has "$(story)" '^2:lwp_create (1:lwp_exit )?2:exit$'
	near "$(fields exit 4)" 1200 200
}

death_by_signal_has_no_exit_row() {
	track 1 -c page-faults cputrack-target raise=15
	is "$(story)" ""
	has "$err" '^cputrack: [0-9]+: process terminated by signal 15 '
}

events_of_the_kernel_alone_get_a_warning() {
	local event

	for event in context-switches cgroup-switches cpu-migrations; do
		track 0 -c "$event" cputrack-target
		has "$err" "^cputrack: $event counts only in kernel mode.*sys$"
	done
}

missing_command_leaves_the_output_file_alone() {
	"${AS_USER[@]}" sh -c 'echo "   time lwp      event earlier" >kept'
	track 1 -o kept -c page-faults ./absent
	is "$err" "cputrack: cannot run ./absent: No such file or directory"
	is "$(<kept)" "   time lwp      event earlier"
}

tap_case ten_thousand_pages_are_ten_thousand_faults
tap_case layout_is_that_of_solaris
tap_case each_of_200_threads_has_its_own_count
tap_case slow_ticks_do_not_come_between_all_pauses
tap_case command_keeps_its_descriptor_limit_and_gains_no_descriptor
tap_case command_keeps_its_blocked_and_ignored_signals
tap_case running_out_of_descriptors_is_explained
tap_case script_is_followed_through_fork_and_exec
tap_case N_lets_each_process_go_and_the_command_runs_on
tap_case command_can_trace_a_child_that_is_not_followed
tap_case tracking_ends_at_exec_without_e
tap_case failed_exec_loses_nothing
tap_case exec_by_another_thread
tap_case main_thread_may_end_first
tap_case death_by_signal_has_no_exit_row
tap_case events_of_the_kernel_alone_get_a_warning
tap_case missing_command_leaves_the_output_file_alone
tap_case setuid_program_keeps_its_privileges
tap_done
