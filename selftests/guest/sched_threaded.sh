#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kt-vm: --icount --append threadirqs
# kt-kernels: !(*-debug|*-arm64|local*)
# kt-full-only: *
# kt-once: *
# shellcheck disable=SC2154
#
# Who is said to wake the threads that do an interrupt's work, as they do on PREEMPT_RT.
. "$KT_SRC/selftests/lib/ktracer.sh"

# The shell only computes, so it raises no softirq itself.
the_softirq_thread_is_woken_by_the_interrupt() {
	ktracer -f --sched -b
	cp "$BASH" spinner && ./spinner -c 'for ((i = 0; i < 30000; i++)); do :; done'
	ktracer -h
	exits 0 ktracedump --format csv -j0 -J Waker -f Comm::ksoftirqd -f Type::wakeup
	(($(grep -c 'irq apic_timer_interrupt' <<<"$out") > 2 * $(grep -c spinner <<<"$out") + 5))
}

a_handlers_thread_is_woken_by_its_interrupt() {
	local irq

	read -r irq _ < <(grep ttyS0 /proc/interrupts)
	ktracer -f --sched -b
	printf '%200s\n' '' >/dev/ttyS0
	ktracer -h
	exits 0 ktracedump --format csv -j0 -J Waker -f "Comm::irq/${irq%:}-" -f Type::wakeup
	has "$out" $'^Waker(\n"?'"irq ${irq%:} ttyS0"'"?)+$'
}

tap_case the_softirq_thread_is_woken_by_the_interrupt
tap_case a_handlers_thread_is_woken_by_its_interrupt
tap_done
