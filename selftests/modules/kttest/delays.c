// SPDX-License-Identifier: GPL-2.0-only
/* Calls that take known times. guest/call_times.sh draws them. */
#include <linux/delay.h>

#include "kttest.h"

#define MAX_US		1000
#define MAX_CALLS	10000

static __traced long kttest_delay_spin(long us)
{
	udelay(us);
	return us;
}

static __traced long kttest_delay_recurse(long depth, long us)
{
	udelay(us);
	if (depth > 1)
		kttest_use(kttest_delay_recurse(depth - 1, us));
	return depth;
}

/*
 * Each is as long as the mean kernel function, which is half of what it costs to trace. There are
 * four, because one point in ten is a step further to look up, and KASLR decides which.
 */
#define DEFINE_TINY(n)						\
	static __traced long kttest_delay_tiny##n(long value)	\
	{							\
		for (int i = 0; i < 20; i++)			\
			value = kttest_opaque(value * 3 + (n));	\
		return value;					\
	}

DEFINE_TINY(1)
DEFINE_TINY(2)
DEFINE_TINY(3)
DEFINE_TINY(4)

static __traced long kttest_delay_busy(long rounds)
{
	for (long i = 0; i < rounds; i++) {
		kttest_use(kttest_delay_tiny1(i));
		kttest_use(kttest_delay_tiny2(i));
		kttest_use(kttest_delay_tiny3(i));
		kttest_use(kttest_delay_tiny4(i));
	}
	return rounds;
}

static __traced long kttest_delay_root(long us, long calls)
{
	udelay(us);
	kttest_use(kttest_delay_spin(2 * us));
	kttest_use(kttest_delay_recurse(3, us));
	kttest_use(kttest_delay_busy(calls));
	return 0;
}

static int delays_run(const struct kttest_args *args)
{
	u64 us = kttest_number(args, "us", 100), calls = kttest_number(args, "calls", 1);
	unsigned long flags;

	if (us > MAX_US || calls > MAX_CALLS)
		return kttest_refuse("the limits are %d us and %d calls", MAX_US, MAX_CALLS);
	/* An interrupt would add a time that no one knows. */
	local_irq_save(flags);
	kttest_use(kttest_delay_root(us, calls));
	local_irq_restore(flags);
	return 0;
}

static const struct kttest_command delays_commands[] = {
	{ "delays", delays_run, "us calls" },
	{}
};

const struct kttest_subject kttest_delays = { .commands = delays_commands };
