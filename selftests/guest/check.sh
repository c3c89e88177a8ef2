#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktracer --check against what each guest is known to have.
#
# kt-kernels: !(6.1)
. "$KT_SRC/selftests/lib/tap.sh"
. "$KT_SRC/selftests/lib/ftrace_switch.sh"

results() {
	awk '{ printf "%s%s=%s", (NR > 1 ? " " : ""), $1, $2 }' <<<"$out" | tr ' ' '\n' |
		grep -E "^($1)=" | xargs
}

case $KT_KERNEL in
6.12-arm64) wanted='pmu=ok locks=limited' ;;
*-arm64) wanted='pmu=ok locks=ok' ;;
*-rt) wanted='pmu=limited locks=limited' ;;
*) wanted='pmu=limited locks=ok' ;;
esac
[ ! -d /sys/bus/event_source/devices/cpu ] || wanted=${wanted/pmu=limited/pmu=ok}

run ktracer --check
tap_is "a working machine passes" "$status $(results 'module|signing|lockdown|kallsyms')" \
	"0 module=ok signing=ok lockdown=ok kallsyms=ok"
tap_is "what this guest lacks is limited" "$(results 'pmu|locks')" "$wanted"
tap_like "hits say which path they take" "$out" '^hits +(ok +.*trampoline|limited +.*C callback: .)'
if [ "$KT_KERNEL" = 6.12 ]; then
	tap_is "the fast paths are in use" "$(results 'hits|returns')" "hits=ok returns=ok"
	mount -t tmpfs none /sys/kernel/btf
	run ktracer --check
	umount /sys/kernel/btf
	tap_like "returns say why they are slow" "$out" '^returns +limited .*kretprobes.*_BTF'
fi

if can_switch_ftrace_off "ftrace_enabled is named"; then
	echo 0 >/proc/sys/kernel/ftrace_enabled
	run ktracer --check --json
	echo 1 >/proc/sys/kernel/ftrace_enabled
	tap_like "ftrace_enabled is named" "$status $out" '^1 .*"module".*"FAILED".*kernel.ftrace_enabled=1'
fi

restrict=$(</proc/sys/kernel/kptr_restrict)
echo 2 >/proc/sys/kernel/kptr_restrict
run ktracer --check --json
echo "$restrict" >/proc/sys/kernel/kptr_restrict
tap_is "a sysctl that stops tracing fails it" "$status" 1
tap_like "kptr_restrict is named" "$out" '"kallsyms".*"FAILED".*kernel.kptr_restrict'
tap_done
