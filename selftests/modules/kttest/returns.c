// SPDX-License-Identifier: GPL-2.0-only
/* Calls that return known values, after known times, on known CPUs. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "kttest.h"

#define MAX_THREADS	2500
#define MAX_DEPTH	100
#define MAX_DWELL_US	USEC_PER_SEC

/* ---- Values ---- */

struct values {
	u64 value;
	unsigned long offset;
};

static __traced unsigned long kttest_reference(u64 value)
{
	return kttest_opaque(_RET_IP_);
}

static __traced long kttest_long(u64 value)
{
	return kttest_opaque(value);
}

static __traced int kttest_int(u64 value)
{
	return kttest_opaque(value);
}

/* With room for the jump of an optimised kprobe. */
static __traced notrace long kttest_hookless(u64 value)
{
	asm volatile(".rept 8\n nop\n .endr");
	return kttest_opaque(value);
}

static __traced notrace long kttest_forbidden(u64 value)
{
	return kttest_opaque(value);
}
NOKPROBE_SYMBOL(kttest_forbidden);

static __traced void kttest_values(void *data)
{
	struct values *values = data;

	values->offset = kttest_reference(values->value) - (unsigned long)kttest_values;
	kttest_use(kttest_long(values->value));
	kttest_use(kttest_int(values->value));
	kttest_use(kttest_hookless(values->value));
	kttest_use(kttest_forbidden(values->value));
}

static int return_run(const struct kttest_args *args)
{
	struct values values = { .value = kttest_number(args, "value", 0) };
	struct kttest_where where;

	return kttest_where_parse(&where, args) ?: kttest_run(&where, kttest_values, &values) ?:
	       kttest_note("offset=%#lx\n", values.offset);
}

/* ---- Time and place ---- */

struct stay {
	u64 us;
	bool spin;
	int cpu;
	u64 inside_ns;
};

static __traced int kttest_dwell(struct stay *stay)
{
	u64 start = ktime_get_ns();
	int err = stay->cpu < 0 ? 0 : set_cpus_allowed_ptr(current, cpumask_of(stay->cpu));

	if (stay->spin)
		while (ktime_get_ns() - start < stay->us * NSEC_PER_USEC)
			cpu_relax();
	else if (stay->us)
		usleep_range(stay->us, stay->us + 1);
	stay->inside_ns = ktime_get_ns() - start;
	return err;
}

static int dwell_run(const struct kttest_args *args)
{
	struct stay stay = {
		.us = kttest_number(args, "us", 0),
		.spin = kttest_number(args, "spin", 0),
		.cpu = kttest_number(args, "cpu", -1),
	};
	u64 start;

	if (stay.us > MAX_DWELL_US || stay.cpu >= (int)nr_cpu_ids)
		return kttest_refuse("dwell takes up to a second, and a CPU that exists");
	start = ktime_get_ns();
	return kttest_dwell(&stay) ?:
	       kttest_note("ns_min=%llu ns_max=%llu\n", stay.inside_ns, ktime_get_ns() - start);
}

/* ---- Many calls at once ---- */

struct crowd {
	unsigned int depth;
	atomic_t absent;
	struct completion all_here;
	struct task_struct *threads[];
};

static __traced unsigned long kttest_nest(unsigned long depth, struct crowd *crowd)
{
	if (depth > 1) {
		kttest_use(kttest_nest(depth - 1, crowd));
		return depth;
	}
	if (atomic_dec_and_test(&crowd->absent))
		complete_all(&crowd->all_here);
	wait_for_completion(&crowd->all_here);
	return depth;
}

static int crowd_thread(void *data)
{
	struct crowd *crowd = data;

	kttest_use(kttest_nest(crowd->depth, crowd));
	return 0;
}

static int crowd_run(const struct kttest_args *args)
{
	u64 threads = kttest_number(args, "threads", 1), depth = kttest_number(args, "depth", 1);
	struct crowd *crowd;
	unsigned int count;
	int err = 0;

	if (!threads || threads > MAX_THREADS || !depth || depth > MAX_DEPTH)
		return kttest_refuse("a crowd is 1 to %d threads, 1 to %d deep", MAX_THREADS,
				     MAX_DEPTH);
	crowd = kzalloc(struct_size(crowd, threads, threads), GFP_KERNEL);
	if (!crowd)
		return -ENOMEM;
	crowd->depth = depth;
	atomic_set(&crowd->absent, threads);
	init_completion(&crowd->all_here);

	for (count = 0; count < threads; count++) {
		struct task_struct *thread = kthread_create(crowd_thread, crowd, "kttest_crowd");

		err = PTR_ERR_OR_ZERO(thread);
		if (err) {
			complete_all(&crowd->all_here);
			break;
		}
		crowd->threads[count] = get_task_struct(thread);
		wake_up_process(thread);
	}
	wait_for_completion(&crowd->all_here);
	while (count--) {
		kthread_stop(crowd->threads[count]);
		put_task_struct(crowd->threads[count]);
	}
	kfree(crowd);
	return err;
}

/* ---- A tail call, where the kernel's compiler options allow one ---- */

static __traced long kttest_tail(long value)
{
	return kttest_opaque(value + 1);
}

static __traced long kttest_head(long value)
{
	return kttest_tail(value);
}

static __traced int kttest_tail_run(const struct kttest_args *args)
{
	kttest_use(kttest_head(1));
	return 0;
}

static const struct kttest_command returns_commands[] = {
	{ "return", return_run, "value " KTTEST_WHERE_NUMBERS, KTTEST_WHERE_WORDS },
	{ "dwell", dwell_run, "us spin cpu" },
	{ "crowd", crowd_run, "threads depth" },
	{ "tail", kttest_tail_run },
	{}
};

const struct kttest_subject kttest_returns = { .commands = returns_commands };
