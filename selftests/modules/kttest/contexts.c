// SPDX-License-Identifier: GPL-2.0-only
/* Running a function in a chosen context, under chosen locks and masks. */
#include <linux/completion.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "kttest.h"

struct job {
	const struct kttest_where *where;
	void (*fn)(void *data);
	void *data;
	struct tasklet_struct tasklet;
	struct completion tasklet_done;
	struct irq_work irq_work;
};

/* A pair for each context, since one context can interrupt another's holder. */
static DEFINE_RAW_SPINLOCK(kttest_task_outer);
static DEFINE_RAW_SPINLOCK(kttest_task_inner);
static DEFINE_RAW_SPINLOCK(kttest_softirq_outer);
static DEFINE_RAW_SPINLOCK(kttest_softirq_inner);
static DEFINE_RAW_SPINLOCK(kttest_irq_outer);
static DEFINE_RAW_SPINLOCK(kttest_irq_inner);
static DEFINE_RAW_SPINLOCK(kttest_nmi_outer);
static DEFINE_RAW_SPINLOCK(kttest_nmi_inner);

static raw_spinlock_t *const context_locks[][2] = {
	[KTTEST_TASK]	 = { &kttest_task_outer, &kttest_task_inner },
	[KTTEST_SOFTIRQ] = { &kttest_softirq_outer, &kttest_softirq_inner },
	[KTTEST_IRQ]	 = { &kttest_irq_outer, &kttest_irq_inner },
	[KTTEST_NMI]	 = { &kttest_nmi_outer, &kttest_nmi_inner },
};

static const char *const context_names[] = { "task", "softirq", "irq", "nmi" };

static atomic_t stray_nmis;

static void job_run_locked(struct job *job)
{
	raw_spinlock_t *const *locks = context_locks[job->where->context];

	if (!job->where->locks) {
		job->fn(job->data);
		return;
	}
	raw_spin_lock(locks[0]);
	if (job->where->locks == 1) {
		job->fn(job->data);
	} else {
		raw_spin_lock(locks[1]);
		job->fn(job->data);
		raw_spin_unlock(locks[1]);
	}
	raw_spin_unlock(locks[0]);
}

static void job_run(struct job *job)
{
	const struct kttest_where where = *job->where;
	unsigned long flags = 0;

	if (where.bh_off)
		local_bh_disable();
	if (where.preempt_off)
		preempt_disable();
	if (where.irqs_off)
		local_irq_save(flags);
	job_run_locked(job);
	if (where.irqs_off)
		local_irq_restore(flags);
	if (where.preempt_off)
		preempt_enable();
	if (where.bh_off)
		local_bh_enable();
}

static void job_tasklet(struct tasklet_struct *tasklet)
{
	struct job *job = container_of(tasklet, struct job, tasklet);

	job_run(job);
	complete(&job->tasklet_done);
}

static void run_in_softirq(struct job *job)
{
	init_completion(&job->tasklet_done);
	tasklet_setup(&job->tasklet, job_tasklet);
	local_bh_disable();
	tasklet_schedule(&job->tasklet);
	local_bh_enable();
	wait_for_completion(&job->tasklet_done);
	tasklet_kill(&job->tasklet);
}

static void job_irq_work(struct irq_work *work)
{
	job_run(container_of(work, struct job, irq_work));
}

/* The idle task and the migration thread also run another CPU's calls, outside any interrupt. */
static void job_ipi(void *data)
{
	struct job *job = data;

	if (in_hardirq())
		job_run(job);
	else
		irq_work_queue(&job->irq_work);
}

static int run_in_irq(struct job *job, int cpu)
{
	int err = 0;

	job->irq_work = IRQ_WORK_INIT_HARD(job_irq_work);
	if (cpu != smp_processor_id())
		err = smp_call_function_single(cpu, job_ipi, job, true);
	else
		irq_work_queue(&job->irq_work);
	irq_work_sync(&job->irq_work);
	return err;
}

#ifdef CONFIG_X86

static DEFINE_MUTEX(nmi_lock);
static DEFINE_PER_CPU(struct job *, nmi_job);

static int job_nmi(unsigned int type, struct pt_regs *regs)
{
	/* Partner: the release in run_in_nmi(). */
	struct job *job = smp_load_acquire(this_cpu_ptr(&nmi_job));

	if (!job)
		return NMI_DONE;
	job_run(job);
	/* Partner: the acquire in run_in_nmi(). */
	smp_store_release(this_cpu_ptr(&nmi_job), NULL);
	return NMI_HANDLED;
}

static int run_in_nmi(struct job *job, int cpu)
{
	struct job **slot = per_cpu_ptr(&nmi_job, cpu);
	bool online;

	mutex_lock(&nmi_lock);
	/* With preemption off, no CPU can finish going offline. */
	preempt_disable();
	online = cpu_online(cpu);
	if (online) {
		/* The job before the pointer. Partner: the acquire in job_nmi(). */
		smp_store_release(slot, job);
		apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
		/* Its results after the pointer. Partner: the release in job_nmi(). */
		while (smp_load_acquire(slot))
			cpu_relax();
	}
	preempt_enable();
	mutex_unlock(&nmi_lock);
	return online ? 0 : -ENXIO;
}

static __traced int kttest_stray_nmi(unsigned int type, struct pt_regs *regs)
{
	atomic_inc(&stray_nmis);
	return NMI_HANDLED;
}

static int contexts_init(void)
{
	int err;

	err = register_nmi_handler(NMI_LOCAL, job_nmi, 0, "kttest");
	if (err)
		return err;
	err = register_nmi_handler(NMI_UNKNOWN, kttest_stray_nmi, 0, "kttest");
	if (err)
		unregister_nmi_handler(NMI_LOCAL, "kttest");
	return err;
}

static void contexts_exit(void)
{
	unregister_nmi_handler(NMI_UNKNOWN, "kttest");
	unregister_nmi_handler(NMI_LOCAL, "kttest");
}

#else

static int run_in_nmi(struct job *job, int cpu)
{
	return -EOPNOTSUPP;
}

#endif

int kttest_run(const struct kttest_where *where, void (*fn)(void *data), void *data)
{
	struct job job = { .where = where, .fn = fn, .data = data };
	int cpu, err = 0;

	migrate_disable();
	cpu = where->cpu < 0 ? smp_processor_id() : where->cpu;
	switch (where->context) {
	case KTTEST_TASK:
		job_run(&job);
		break;
	case KTTEST_SOFTIRQ:
		run_in_softirq(&job);
		break;
	case KTTEST_IRQ:
		err = run_in_irq(&job, cpu);
		break;
	case KTTEST_NMI:
		err = run_in_nmi(&job, cpu);
		break;
	}
	migrate_enable();
	return err;
}

int kttest_where_parse(struct kttest_where *where, const struct kttest_args *args)
{
	const char *name = kttest_word(args, "in", "task");
	int context = match_string(context_names, ARRAY_SIZE(context_names), name);
	u64 locks = kttest_number(args, "locks", 0);
	s64 cpu = kttest_number(args, "cpu", -1);

	if (context < 0)
		return kttest_refuse("%s is not a context", name);
	if (locks > ARRAY_SIZE(context_locks[0]))
		return kttest_refuse("there are not %llu locks", locks);
	if (cpu < -1 || cpu >= nr_cpu_ids)
		return kttest_refuse("there is no CPU %lld", cpu);

	*where = (struct kttest_where) {
		.context = context,
		.cpu = cpu,
		.locks = locks,
		.irqs_off = kttest_number(args, "irqs_off", 0),
		.bh_off = kttest_number(args, "bh_off", 0),
		.preempt_off = kttest_number(args, "preempt_off", 0),
	};
	if (context < KTTEST_IRQ && cpu >= 0)
		return kttest_refuse("in=%s takes no cpu", name);
	if (context >= KTTEST_IRQ && where->bh_off)
		return kttest_refuse("in=%s takes no bh_off", name);
	return 0;
}

static int nmis_run(const struct kttest_args *args)
{
	return kttest_note("count=%d\n", atomic_read(&stray_nmis));
}

static const struct kttest_command contexts_commands[] = {
	{ "nmis", nmis_run },
	{}
};

const struct kttest_subject kttest_contexts = {
	.commands = contexts_commands,
#ifdef CONFIG_X86
	.init = contexts_init,
	.exit = contexts_exit,
#endif
};
