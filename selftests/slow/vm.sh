#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The guest runner must tell the truth about how a guest ended.
. "$KT_SRC/selftests/lib/tap.sh"

vm() {
	run "$KT_SRC/selftests/vm/run" --bare --smp 1 --out "$PWD/out" --log kernel.log "$@"
}

vm 'echo one; echo two >&2; ls /sys/class/net >/opt/ktracer/out/net; exit 7'
tap_is "output, errors and status come back" "$out/$err/$status" one/two/7
tap_is "a guest has no network" "$(cat out/net)" lo

vm 'echo "WARNING: staged by a test" >/dev/kmsg'
tap_is "a warning in the kernel log fails the run" "$status" 125
tap_like "the warning is shown" "$err" "staged by a test"

vm 'echo c >/proc/sysrq-trigger'
tap_is "a panic fails the run" "$status" 125

vm --mem 256M --crash core 'echo c >/proc/sysrq-trigger'
tap_is "an expected panic passes" "$status" 0
tap_like "an expected panic leaves a core file" "$(readelf -h core)" 'Type: +CORE'

vm --timeout 1 'sleep infinity'
tap_is "a hang times out" "$status" 124
tap_done
