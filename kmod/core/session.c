// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kernel_stat.h>
#include <linux/kprobes.h>
#include <linux/ktime.h>

#include "core/gate.h"
#include "core/rings.h"

u64 kt_session_on_ns(const struct kt_session *session)
{
	/* Partner: the xchg() in kt_session_freeze(). */
	u64 end = smp_load_acquire(&session->on) ? ktime_get_mono_fast_ns() : session->stop_ns;

	return session->earlier_ns + max(end, session->start_ns) - session->start_ns;
}

static __always_inline u64 busy_ns_since_boot(unsigned int cpu)
{
	const u64 *spent = kcpustat_cpu(cpu).cpustat;

	return READ_ONCE(spent[CPUTIME_USER]) + READ_ONCE(spent[CPUTIME_NICE]) +
	       READ_ONCE(spent[CPUTIME_SYSTEM]) + READ_ONCE(spent[CPUTIME_IRQ]) +
	       READ_ONCE(spent[CPUTIME_SOFTIRQ]);
}

static u64 read_meter(const struct kt_session *session, const struct kt_meter *meter, u64 now)
{
	/* Partner: the xchg() in kt_session_freeze(). */
	u64 end = smp_load_acquire(&session->on) ? now : meter->stop;

	return meter->earlier + max(end, meter->start) - meter->start;
}

u64 kt_session_busy_ns(const struct kt_session *session, unsigned int cpu)
{
	return read_meter(session, &per_cpu_ptr(session->cpus, cpu)->stats.busy_ns,
			  busy_ns_since_boot(cpu));
}

u64 kt_session_passes(const struct kt_session *session, unsigned int nr)
{
	const struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

	return read_meter(session, &cpu->stats.passes, READ_ONCE(cpu->half_passes) / 2);
}

/* The session is halted, or the meter has just been zeroed. */
static void start_meter(struct kt_meter *meter, u64 now)
{
	meter->earlier += max(meter->stop, meter->start) - meter->start;
	meter->start = now;
}

static __always_inline void stop_meters(struct kt_session *session)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

		cpu->stats.passes.stop = READ_ONCE(cpu->half_passes) / 2;
		cpu->stats.busy_ns.stop = busy_ns_since_boot(nr);
	}
}

static void start_timing(struct kt_session *session)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

		start_meter(&cpu->stats.passes, READ_ONCE(cpu->half_passes) / 2);
		start_meter(&cpu->stats.busy_ns, busy_ns_since_boot(nr));
	}
	session->start_ns = ktime_get_mono_fast_ns();
	session->start_time = session->start_time ?: kt_cycles();
	session->stop_time = 0;
	session->stop = (struct kt_stop){};
}

void kt_session_start(struct kt_session *session)
{
	/* A trigger that is still at work would shut the gates behind us. */
	if (session->start_time)
		kt_gates_drain(session);
	session->earlier_ns = kt_session_on_ns(session);
	start_timing(session);
	/* The session's state before the flag. Partner: update_gate(). */
	smp_store_release(&session->on, true);
}

bool kt_session_freeze(struct kt_session *session, const struct kt_stop *why)
{
	if (!READ_ONCE(session->on))
		return false;
	/* Reading the clock may run a function that is a trigger itself. */
	kt_gates_shut(session);
	session->stop_time = kt_cycles();
	session->stop_ns = ktime_get_mono_fast_ns();
	stop_meters(session);
	if (!xchg(&session->on, false))
		return false;
	kt_gates_shut(session);
	if (why)
		session->stop = *why;
	return true;
}
NOKPROBE_SYMBOL(kt_session_freeze);

void kt_session_clear(struct kt_session *session)
{
	unsigned int cpu;

	kt_rings_clear(session);
	for_each_possible_cpu(cpu)
		per_cpu_ptr(session->cpus, cpu)->stats = (struct kt_cpu_stats){};

	session->generation++;
	session->start_time = 0;
	session->stop_time = 0;
	session->stop = (struct kt_stop){};
	session->earlier_ns = 0;
	session->start_ns = 0;
	session->stop_ns = 0;
	session->reader_ns = 0;
	session->spare_ns = 0;
	if (READ_ONCE(session->on))
		start_timing(session);
}

int kt_session_init(struct kt_session *session, const struct kt_items *items)
{
	int err = kt_tasks_init(&session->tasks);
	unsigned int nr;

	if (err)
		return err;
	cpumask_copy(&session->chosen_cpus, cpu_possible_mask);
	for_each_possible_cpu(nr) {
		struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

		cpu->session = session;
		cpu->classes = session->tasks.classes;
		cpu->items = items;
	}
	err = kt_gates_add(session);
	if (err)
		kt_tasks_destroy(&session->tasks);
	return err;
}

void kt_session_destroy(struct kt_session *session)
{
	kt_gates_remove(session);
	cancel_work_sync(&session->cpu_added);
	kt_tasks_destroy(&session->tasks);
}
