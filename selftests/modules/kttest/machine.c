// SPDX-License-Identifier: GPL-2.0-only
/* Fixtures for what a guest's machine cannot do: a suspend, and a PMU that a guest has taken. */
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/perf_event.h>
#include <linux/syscore_ops.h>

#include "kttest.h"

/* The cycle counter runs on meanwhile, and CLOCK_MONOTONIC does not. */
static int suspend_run(const struct kttest_args *args)
{
#ifdef CONFIG_PM_SLEEP
	u64 ms = kttest_number(args, "ms", 0);
	int err;

	if (num_online_cpus() > 1)
		return kttest_refuse("take the other CPUs offline first");
	local_irq_disable();
	err = syscore_suspend();
	if (!err) {
		mdelay(ms);
		syscore_resume();
	}
	local_irq_enable();
	return err;
#else
	return -EOPNOTSUPP;
#endif
}

static struct pmu mediated_pmu;

static int mediated_init(struct perf_event *event)
{
	if (event->attr.type != mediated_pmu.type)
		return -ENOENT;
	return event->attr.exclude_guest ? 0 : -EOPNOTSUPP;
}

static int mediated_add(struct perf_event *event, int flags)
{
	return 0;
}

static void mediated_switch(struct perf_event *event, int flags)
{
}

static void mediated_read(struct perf_event *event)
{
}

static struct pmu mediated_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_invalid_context,
	.event_init	= mediated_init,
	.add		= mediated_add,
	.del		= mediated_switch,
	.start		= mediated_switch,
	.stop		= mediated_switch,
	.read		= mediated_read,
};

static bool registered;

static int mediated_run(const struct kttest_args *args)
{
	int err = registered ? 0 : perf_pmu_register(&mediated_pmu, "kttest", -1);

	registered = !err;
	return err ?: kttest_note("type=%d\n", mediated_pmu.type);
}

static void machine_exit(void)
{
	if (registered)
		perf_pmu_unregister(&mediated_pmu);
}

static const struct kttest_command commands[] = {
	{ "suspend", suspend_run, .numbers = "ms" },
	{ "mediated_pmu", mediated_run },
	{}
};

const struct kttest_subject kttest_machine = { .commands = commands, .exit = machine_exit };
