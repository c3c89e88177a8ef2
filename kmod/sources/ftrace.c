// SPDX-License-Identifier: GPL-2.0-only
/*
 * To ftrace, an empty filter means every function. So the filter is only ever
 * replaced whole, by a list that is not empty, and the ops is registered only
 * after that has worked. Unloading a module leaves a private filter alone.
 */
#include <linux/module.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "items/lock_calls.h"
#include "sources/ftrace.h"
#include "sources/trampoline.h"

/*
 * The regs, recursion and RCU flags would each put more code before the
 * callback. PERMANENT turns kernel.ftrace_enabled=0 from silence into an error.
 */
static struct ftrace_ops ops = {
	.func	= kt_ftrace_callback,
	.flags	= FTRACE_OPS_FL_PERMANENT,
};

/* The length of the filter. The ops is registered unless this is 0. */
static u32 nr_hooked;

/* One bad address fails a whole call and is not named, so halve until it is alone. */
static int sift(struct ftrace_ops *scratch, unsigned long *functions, u32 count)
{
	int err = ftrace_set_filter_ips(scratch, functions, count, false, true);

	if (err != -EINVAL)
		return err;
	if (count == 1) {
		*functions = 0;
		return 0;
	}
	if (fatal_signal_pending(current))
		return -EINTR;
	cond_resched();
	return sift(scratch, functions, count / 2) ?:
	       sift(scratch, functions + count / 2, count - count / 2);
}

int kt_ftrace_check(unsigned long *functions, u32 count)
{
	struct ftrace_ops scratch = {};
	int err;

	if (!count)
		return 0;
	err = sift(&scratch, functions, count);
	ftrace_free_filter(&scratch);
	return err == -ENODEV ? -ENOLINK : err;
}

static void unregister(void)
{
	if (!unregister_ftrace_function(&ops))
		return;
	/* ftrace has shut itself down, and the kernel's text still calls us. */
	pr_err("ftrace has failed; this module can no longer be unloaded\n");
	/* If this is rmmod it is too late for that, and it must never get as far as freeing us. */
	while (!try_module_get(THIS_MODULE))
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

/* Hooks exactly @ips, or changes nothing. With none it cannot fail, and waits for callbacks. */
static int set_filter(unsigned long *ips, u32 count)
{
	int err = 0;

	if (count)
		err = ftrace_set_filter_ips(&ops, ips, count, false, true);
	else if (nr_hooked)
		unregister();
	if (!err && count && !nr_hooked)
		err = register_ftrace_function(&ops);
	if (!err)
		nr_hooked = count;
	return err == -EBUSY || err == -ENODEV ? -ENOLINK : err;
}

/*
 * The lock functions share our one ops, as a second would slow down any that is also a
 * point; ftrace accepts an address twice. A point that passes from ftrace to a kprobe
 * keeps its hook while @attaching, since the old plan is still in use then.
 */
static int follow(const struct kt_plan *plan, bool attaching)
{
	unsigned long *ips;
	struct kt_site *site;
	int count = 0, err = 0;

	if (!plan->installed) {
		for (u32 i = 0; nr_hooked && i < plan->points.nr_sites; i++)
			plan->points.sites[i].hooked = false;
		return set_filter(NULL, 0);
	}
	ips = kvmalloc_array(plan->points.nr_listed + hweight_long(plan->own_sites_wanted) +
			     KT_MAX_LOCK_SITES, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	if (plan->locks)
		count = kt_lock_calls_sites(ips);
	kt_for_each_site(site, plan) {
		site->hooked = kt_site_needs_hook(site) || (attaching && site->hooked);
		if (site->hooked && count >= 0)
			ips[count++] = site->ip;
		if (site->point.flags & KT_POINTF_WRAP)
			kt_wrap_set_handlers(kt_trampoline_short_return, kt_trampoline_long_return);
	}
	/* When detaching, the filter holds all of these, and may hold more. */
	if (count < 0)
		err = count;
	else if (attaching || count != nr_hooked)
		err = set_filter(ips, count);
	kvfree(ips);
	return err;
}

static int ftrace_attach(const struct kt_plan *plan)
{
	return follow(plan, true);
}

/* If this fails, stale hooks stay in the filter, and the count table ignores them. */
static void ftrace_detach(const struct kt_plan *plan)
{
	follow(plan, false);
}

/* This must be the last source to attach, as its attach also drops the old plan's hooks. */
const struct kt_source kt_ftrace_source = {
	.attach	= ftrace_attach,
	.detach	= ftrace_detach,
};

void kt_ftrace_init(void)
{
	kt_trampoline_owner = get_random_u64();
	if (!kt_trampoline_obstacle())
		kt_trampoline_use(&ops, kt_trampoline);
}

void kt_ftrace_exit(void)
{
	ftrace_free_filter(&ops);
}
