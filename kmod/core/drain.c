// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace path runs where RCU is not watching, so it takes a task switch to show that
 * a CPU has left it. synchronize_rcu_tasks_rude() forces one too, but on every CPU, and
 * it rests for a tenth of a second between grace periods.
 */
#include <linux/cpu.h>
#include <linux/ptrace.h>
#include <linux/smp.h>
#include <linux/workqueue.h>
#include <asm/irq_regs.h>

#include "core/drain.h"

#define PATIENCE	(HZ / 100 + 1)

static DEFINE_PER_CPU(struct drain {
	struct work_struct work;
	struct completion done;
}, drains);

static void drain_work(struct work_struct *work)
{
	complete(&container_of(work, struct drain, work)->done);
}

/* Code that could have been preempted is not on the trace path. */
static void drain_interrupt(void *data)
{
	struct pt_regs *regs = get_irq_regs();
	struct drain *drain = data;

	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) ? preempt_count() == HARDIRQ_OFFSET :
					       regs && user_mode(regs))
		complete(&drain->done);
}

void kt_drain(const struct cpumask *cpus)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct drain *drain = per_cpu_ptr(&drains, cpu);

		/* If the work is left over from an earlier drain, it shows just as much. */
		reinit_completion(&drain->done);
		queue_work_on(cpu, system_highpri_wq, &drain->work);
	}
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct drain *drain = per_cpu_ptr(&drains, cpu);

		/* A real-time task may never let the work run, so try to catch it elsewhere. */
		while (!wait_for_completion_timeout(&drain->done, PATIENCE))
			smp_call_function_single(cpu, drain_interrupt, drain, true);
	}
	cpus_read_unlock();
}

void kt_drain_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		INIT_WORK(&per_cpu_ptr(&drains, cpu)->work, drain_work);
		init_completion(&per_cpu_ptr(&drains, cpu)->done);
	}
}

void kt_drain_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cancel_work_sync(&per_cpu_ptr(&drains, cpu)->work);
}
