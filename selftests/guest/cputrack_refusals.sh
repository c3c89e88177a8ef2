#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(6.1|*-*)
# kt-once: *
# kt-full-only: *
#
# What keeps an ordinary user from tracking: each message names the cause and the remedy.
. "$KT_SRC/selftests/lib/cputrack.sh"

readonly YAMA=/proc/sys/kernel/yama/ptrace_scope

# denied REGEX ARG...: one line, and the command has not run.
denied() {
	track 1 "${@:2}"
	has "$err" "^cputrack: [^"$'\n'"]*$"
	has "$err" "$1"
	is "$out" ""
}

no_pmu() {
	denied 'PMU' -c Cycle_cnt cputrack-target say=ran
	track 0 -h
	has "$out" 'no PMU.*page-faults'
	[[ ${out#*no PMU} != *Cycle_cnt* ]]
}

perf_event_paranoid() {
	denied 'perf_event_paranoid' -c page-faults,sys cputrack-target say=ran
	set_sysctl "$PARANOID" 3
	denied 'perf_event_paranoid is 3' -c page-faults cputrack-target say=ran
}

yama() {
	start_target say=ready line
	set_sysctl "$YAMA" 1
	denied 'ptrace_scope is 1; let cputrack start it' -c page-faults -p "$target"
	track 0 -c page-faults cputrack-target
	set_sysctl "$YAMA" 2
	denied 'ptrace_scope is 2; .*root' -c page-faults cputrack-target say=ran
}

setuid_and_unreadable_commands() {
	make_setuid setuid 4755
	denied 'setuid: it is set-user-ID; .*root' -c page-faults ./setuid say=ran
	make_setuid secret 711
	denied 'secret: it is not readable; .*root' -c page-faults ./secret say=ran
}

root_tracks_a_setuid_program() {
	make_setuid other 755
	chown "$USER_ID" other
	chmod u+s other
	exits 0 cputrack -e -T 0 -c page-faults \
		cputrack-target touch=1000 exec ./other ids touch=1000
	has "$out" "0 $USER_ID"
	near "$(fields exit 4)" 2300 300
}

processes_out_of_reach() {
	denied 'another user; .*root' -c page-faults -p $$
	start_target say=ready line
	attach -T 0
	denied "process $tracker is tracing it" -c page-faults -p "$target"
	echo >&5
	wait
	denied "$target: no such process" -c page-faults -p "$target"
}

tap_case no_pmu
tap_case perf_event_paranoid
set_sysctl "$PARANOID" 2
if [ -e "$YAMA" ]; then
	original_scope=$(<"$YAMA")
	tap_case yama
	set_sysctl "$YAMA" "$original_scope"
else
	tap_skip yama "this kernel lacks CONFIG_SECURITY_YAMA"
fi
tap_case setuid_and_unreadable_commands
tap_case root_tracks_a_setuid_program
tap_case processes_out_of_reach
tap_done
