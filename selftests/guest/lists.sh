#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-kernels: !(*-arm64)
# kt-once: *
# kt-full-only: *
#
# Function lists through the real command, against kallsyms and ftrace's own list.
. "$KT_SRC/selftests/lib/tap.sh"

tracing=/sys/kernel/tracing
restrict=/proc/sys/kernel/kptr_restrict

# spellings: the entries of a list on stdin, sorted, on one line.
spellings() {
	sed 's/ *#.*//; /^$/d' | LC_ALL=C sort | paste -sd ' '
}

# resolve ARG...: like run, with $out reduced to the points.
resolve() {
	run ktracer --dry-run "$@"
	out=$(spellings <<<"$out")
}

modprobe -a kttest kttwin_a kttwin_b
cat /proc/kallsyms >kallsyms
cat $tracing/available_filter_functions >hookable

ktracer --dry-run -R >all
grep -v -e __ftrace_invalid_address___ -e '\[ktracer\]' hookable |
	sed -E 's/(.*) \[(.*)\]/\2:\1/' | LC_ALL=C sort -u >wanted
sed -E 's/ *#.*//; /^$/d; s/^vmlinux://; s/@[0-9]+$//' all | LC_ALL=C sort -u >got
tap_check "-R gives the names that ftrace lists" diff wanted got
tap_check "there are thousands of them" test "$(wc -l <got)" -gt 10000
ktracer --dry-run --strict -I all >again
tap_check "their spellings read back as the same points" cmp all again

resolve -a kttest:foo
tap_is "a name matches its clones, and neither foo.cold nor foobar" "${out//kttest:/}" \
	"foo.constprop.0 foo.isra.0 foo.llvm.12 foo.part.0 foo@1"

resolve -a 'kttwin*:work'
tap_is "twin statics are two points" "$out" "kttwin_a:work kttwin_b:work"

resolve -m 'kttwin_*' -a '!kttwin_a:*' -a '!kttwin_call'
tap_is "-m takes a glob, and exclusions apply to it" "$out" kttwin_b:work

resolve -a 'kttest_direct kttest_indirect'
tap_is "hooks at +0 and +4 have plain names" "$out" "kttest:kttest_direct kttest:kttest_indirect"

printf '%s\n' vfs_read __ftrace_invalid_address___84 start_kernel vfs_wirte >mixed
resolve -I mixed
tap_is "a mixed list gives its one point" "$status $out" "0 vfs_read"
tap_like "the placeholder has its reason" "$err" 'mixed:2: .*placeholder'
tap_like "the init function has its reason" "$err" 'mixed:3: .*init code'
tap_like "the typo has a near match" "$err" 'mixed:4: .*did you mean vfs_write'
resolve --strict -I mixed
tap_is "--strict fails on them" "$status" 1

{
	grep -w vfs_read kallsyms
	grep -w work kallsyms | grep kttwin_b
	awk '$3 == "vfs_write" { print "0x" $1 }' kallsyms
	echo '[    1.500000]  ? ksys_read+0x1a/0x80'
} | sed 's/$/\r/' >pasted
resolve --strict -I - <pasted
tap_is "pasted lines, on stdin" "$out" "ksys_read kttwin_b:work vfs_read vfs_write"

printf '%s\n' 'Functions on the schedule path' '*********' 'Kernel panic - not syncing' \
	'Code: ???????? (????????)' ' 1) * 20100.00 us |  }' >prose
resolve -I prose -a vfs_write
tap_like "prose gives nothing, and the line fails" "$status $out|$err" '^1 \|.*and 4 more lines'
echo ' #1 [ffffc90000aa3b58] vfs_read at ffffffff81aa4fe6' >>prose
resolve -I prose
tap_is "a frame among it gives its function" "$status $out" "0 vfs_read"
resolve --strict -I prose
tap_is "--strict fails on the prose" "$status" 1

for option in -a -r -S --returns; do
	resolve -a vfs_read $option 'vfs_read(count>100000)'
	tap_like "$option does not drop a condition" "$status $err" '^1 .*no condition'
done

run ktracer --dry-run -L
tap_is "the light set resolves without complaint" "$status$err" 0
tap_like "it has system calls" "$out" '^__(x64|arm64)_sys_getppid\b'
tap_like "it has switches" "$out" '^finish_task_switch'
tap_like "it has interrupts" "$out" '^generic_handle_domain_irq'
tap_like "it has idle" "$out" '^do_idle'

# reschedules: how many reschedule interrupts the CPUs have taken.
reschedules() {
	awk '$1 == "RES:" { for (i = 2; i <= NF; i++) sum += $i; print sum }' /proc/interrupts
}

# A real-time task that is woken on a busy CPU takes that CPU by a reschedule interrupt.
taskset -c 1 bash -c 'while :; do :; done' &
spinner=$!
ktracer -L
before=$(reschedules)
for _ in 1 2 3 4 5; do
	taskset -c 0 bash -c 'sleep 0.02; echo' | chrt 1 taskset -c 1 cat >/dev/null
done
taken=$(($(reschedules) - before))
ktracer -h
kill $spinner
hits=$(ktracer --list | awk '/^(native_smp_send_reschedule|fred_sysvec_reschedule_ipi) / {
	sum += $3 } END { print sum + 0 }')
tap_check "the light set counts $hits hits for $taken reschedule interrupts" \
	test "$taken" -gt 0 -a "$hits" -ge "$taken"
ktracer -f

resolve --global runqueues -a vfs_read
tap_like "a per-CPU variable is refused as a global" "$status $err" '^1 .*per-CPU'

alias=$(awk '$3 ~ /^__(x64|arm64)_sys_getppid$/ { print $3 }' kallsyms)
ktracer -a "$alias"
tap_is "--list shows the alias that was asked for" "$(ktracer --list | spellings)" "$alias"

run ktracer -I - <<<no_such_function
tap_is "a list that matches nothing changes nothing" \
	"$status $(ktracer --list | spellings)" "1 $alias"

# The mounts are changed in a namespace of their own.
unshare -m bash -c "umount -a -t tracefs && cat /proc/mounts >before &&
	ktracer --dry-run -a vfs_read >unmounted && cat /proc/mounts >after"
tap_is "tracefs need not be mounted" "$(spellings <unmounted)" vfs_read
tap_check "and is not mounted afterwards" cmp before after
tap_check "nor was it before" not grep tracefs before

old=$(<$restrict)
echo 2 >$restrict
resolve -a vfs_read
tap_like "kptr_restrict=2 is an error that names the sysctl" "$status $err" '^1 .*kptr_restrict'
tap_is "and the sysctl stays" "$(<$restrict)" 2
echo "$old" >$restrict

ktracer -z -a kttwin_a:work -b
echo 1 >/sys/module/kttwin_a/parameters/calls
ktracer -h
ktracedump -o twin.kt
run ktracedump --vmlinux "$KT_MODULES/kttwin_a.ko" --format csv -j0 -J Function -J Caller twin.kt
tap_like "a module's own file is accepted" "$status ${out##*$'\n'}" '^0 work,kttwin_call'
run ktracedump --vmlinux "$KT_MODULES/ktempty.ko" twin.kt
tap_like "another file is refused" "$status $err" '^1 .*build id'

rmmod kttwin_a
ktracer -o late.kt -w 'modprobe kttwin_a' -a kttest_target
run ktracedump --vmlinux "$KT_MODULES/kttwin_a.ko" -N late.kt
tap_is "a module that came during a run has its build id too" "$status $err" "0 "

tap_done
