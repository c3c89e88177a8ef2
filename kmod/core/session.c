// SPDX-License-Identifier: GPL-2.0-only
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

static void start_timing(struct kt_session *session)
{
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
