// SPDX-License-Identifier: GPL-2.0-only
/* A known tree of calls. guest/analyses.sh draws it. */
#include <linux/delay.h>
#include <linux/timekeeping.h>

#include "kttest.h"

static __traced long kttest_tree_leaf(long value)
{
	return kttest_opaque(value);
}

static __traced long kttest_tree_recurse(long depth)
{
	if (depth > 1)
		kttest_use(kttest_tree_recurse(depth - 1));
	kttest_use(kttest_tree_leaf(depth));
	return depth;
}

static __traced notrace void kttest_unhooked(void)
{
	kttest_use(kttest_tree_leaf(10));
	kttest_use(kttest_tree_leaf(11));
}

static __traced long kttest_tree_detour(void)
{
	kttest_unhooked();
	return 0;
}

/* A tail call, where the kernel's compiler options allow one. */
static __traced long kttest_tree_tail(void)
{
	return kttest_tree_leaf(20);
}

static __traced void kttest_tree_aside(void *data)
{
	kttest_use(kttest_tree_leaf(30));
}

static __traced long kttest_tree_sleep(long us)
{
	usleep_range(us, us + 1);
	return us;
}

static __traced int kttest_tree_root(long us)
{
	struct kttest_where where = { .context = KTTEST_IRQ, .cpu = -1 };
	u64 start;
	int err;

	kttest_use(kttest_tree_recurse(2));
	kttest_use(kttest_tree_detour());
	kttest_use(kttest_tree_tail());
	err = kttest_run(&where, kttest_tree_aside, NULL);
	start = ktime_get_ns();
	kttest_use(kttest_tree_sleep(us));
	err = err ?: kttest_note("ns_max=%llu\n", ktime_get_ns() - start);
	kttest_use(err);
	return err;
}

static __traced int tree_run(const struct kttest_args *args)
{
	u64 us = kttest_number(args, "us", 1);
	int err;

	if (us > USEC_PER_SEC)
		return kttest_refuse("a tree sleeps for up to a second");
	err = kttest_tree_root(us);
	kttest_use(err);
	return err;
}

static const struct kttest_command tree_commands[] = {
	{ "tree", tree_run, "us" },
	{}
};

const struct kttest_subject kttest_tree = { .commands = tree_commands };
