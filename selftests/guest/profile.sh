#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154,SC2317 # run() sets $out and $err, and tap_case calls the cases.
# kt-kernels: !(6.1)
# kt-vm: --icount
# kt-once: !(*-arm64) *-arm64
# kt-full-only: *
#
# User stacks, against a program whose profile is known.
. "$KT_SRC/selftests/lib/samples.sh"

# Starting a program must be a small part of its profile, and takes a debug kernel far longer.
[[ $KT_KERNEL = *-debug ]] && scale=15 || scale=1
# A thousand rounds are about 120 million instructions, and so 600 samples.
readonly ROUNDS=$((1000 * scale)) FEW=$((300 * scale)) HZ=4999

is_three_to_one() {
	between "$(share ";$1;work;hot_caller;hot[ ;]" "$2")" 70 80 "$2"
	between "$(share ";$1;work;cold_caller;cold[ ;]" "$2")" 20 30 "$2"
}

# Its symbols are only in a debug file, and both have gone when the trace is read.
stripped_program_without_frame_pointers() {
	local id program

	program=$(command -v hotcold)
	id=$(readelf -n "$program" | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	cp "$program" "debug/.build-id/${id:0:2}/${id:2}.debug"
	strip -o gone "$program"
	KTRACER_DEBUG_DIR=debug exits 0 ktprof -F "$HZ" -o t.kt -- ./gone "$ROUNDS"
	rm -r gone debug

	is "$(ktracedump --profile ustack t.kt)" "${out#*$'\n'}"
	has "$out" $'gone`hot\\+0x[0-9a-f]+\n +gone`hot_caller\\+0x'
	has "$out" 'libc.so.6`__libc_start_main'
	has "$out" 'samples; [0-9]+ with a cut stack \([0-4]\.[0-9]%\)'
	is_three_to_one '_start;.*;main' "$(ktracedump --profile ustack --format folded t.kt)"
}

program_with_frame_pointers() {
	exits 0 ktprof -F "$HZ" --by ustack --format folded -- hotcold-fp "$ROUNDS"
	is_three_to_one main "$out"
}

second_thread_of_a_child() {
	exits 3 ktprof -F "$HZ" --by ustack --format folded -- sh -c "hotcold $FEW thread; exit 3"
	between "$(share '^hotcold;[^[]*;work;(hot|cold)_caller' "$out")" 80 100 "$out"
}

signal_handler() {
	exits 0 ktprof -F "$HZ" --by ustack --format folded -- hotcold "$FEW" signal
	between "$(share ';handler;work;' "$out")" 80 100 "$out"
	# The way back from a handler has no call frame information on arm64.
	[[ $KT_KERNEL = *arm64 ]] || between "$(share ';main;.*;handler;' "$out")" 80 100 "$out"
}

deep_stack_is_cut_at_the_limit() {
	exits 0 ktprof -F "$HZ" --by ustack --format folded -- hotcold "$FEW" deep
	has "$err" 'with a cut stack \((100|[89][0-9])\.'
	is "$(awk -F';' '/;hot / { print $2, NF - 2 }' <<<"$out")" '[cut] 127'
}

running_process() {
	hotcold 1000000 >/dev/null &
	wait_until grep -q libc "/proc/$!/maps"
	run ktprof -F "$HZ" -p $! --by ustack --format folded 0.05
	kill $!
	between "$(share '^hotcold;_start;.*;main;work' "$out")" 90 100 "$out$err"
}

code_of_a_jit_compiler() {
	exits 0 ktprof -F "$HZ" --by ustack --format folded -- jitted "$FEW"
	between "$(share '^jitted;_start;.*;main;compiled.loop ' "$out")" 80 100 "$out$err"
}

# It is process 1, has a /tmp of its own, and does not run as root.
jit_compiler_in_a_container() {
	local pid

	unshare -mpf --kill-child sh -c 'mount -t tmpfs none /tmp &&
		exec setpriv --reuid 1000 --pdeathsig keep jitted 10000000' &
	wait_until pgrep -x jitted
	pid=$(pgrep -x jitted)
	wait_until test -s "/proc/$pid/root/tmp/perf-1.map"
	run ktprof -F "$HZ" -p "$pid" --by ustack --format folded 0.05
	kill -KILL "$pid"
	between "$(share ';compiled.loop ' "$out")" 90 100 "$out$err"
}

in_a_time_namespace() {
	local offset before after began

	for offset in -1 864000; do
		before=$(date +%s)
		exits 0 unshare -Tf --monotonic "$offset" \
			ktprof -F "$HZ" --by ustack --format folded -o t.kt -- hotcold "$FEW"
		after=$(date +%s)
		between "$(share '^hotcold;_start;.*;main;work' "$out")" 80 100 "$out$err"
		began=$(ktracedump t.kt | grep -oE '[0-9-]{10} [0-9:]{8} UTC')
		between "$(date -d "$began" +%s)" "$before" "$after" "$began"
	done
}

# in_bpf_program FOLDED: the program's time is spread evenly over several pages of code.
in_bpf_program() {
	local whole='^bpf-loop;[^[]*;bpf_prog_test_run_skb;[^[]*bpf_prog_[0-9a-f]+_long_filter '

	between "$(share "$whole" "$1")" 90 100 "$1"
}

bpf_program_loaded_before() {
	bpf-loop filter 100000 >loaded &
	wait_until test -s loaded
	run ktprof -F "$HZ" -p $! --by kstack --format folded 0.05
	kill $!
	in_bpf_program "$out"
}

# Both have been unloaded when the profile ends.
bpf_program_and_trampoline_loaded_meanwhile() {
	exits 0 ktprof -F "$HZ" --by kstack --format folded -- bpf-loop filter 50
	in_bpf_program "$(grep bpf_test_run <<<"$out")"

	exits 0 ktprof -F "$HZ" --by kstack --format folded -- bpf-loop fentry 5000
	out=$(grep -e ';bpf_trampoline_[0-9]' -e long_fentry -e ';0x' <<<"$out")
	between "$(share '^[^[]*sys_getpgid;[^[]*bpf_trampoline_[0-9]+;bpf_prog_.*_long_fentry ' \
		"$out")" 80 100 "$out"
}

tap_case stripped_program_without_frame_pointers
tap_case program_with_frame_pointers
tap_case second_thread_of_a_child
tap_case signal_handler
tap_case deep_stack_is_cut_at_the_limit
tap_case running_process
tap_case code_of_a_jit_compiler
tap_case jit_compiler_in_a_container
tap_case in_a_time_namespace
if [[ $KT_KERNEL != *-debug ]]; then # That one does not compile BPF.
	tap_case bpf_program_loaded_before
	tap_case bpf_program_and_trampoline_loaded_meanwhile
fi
tap_done
