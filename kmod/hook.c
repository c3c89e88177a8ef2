// SPDX-License-Identifier: GPL-2.0-only
/*
 * To ftrace, an empty filter means every function. So the filter is only ever
 * replaced whole, by a list that is not empty, and the ops is registered only
 * after that has worked. Unloading a module leaves a private filter alone.
 */
#include <linux/ftrace.h>
#include <linux/sched/signal.h>

#include "hook.h"
#include "trace.h"

/*
 * The regs, recursion and RCU flags would each put more code before the
 * callback. PERMANENT turns kernel.ftrace_enabled=0 from silence into an error.
 */
static struct ftrace_ops ops = {
	.func	= kt_trace_entry,
	.flags	= FTRACE_OPS_FL_PERMANENT,
};

static bool registered;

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

int kt_hook_sift(unsigned long *functions, u32 count)
{
	struct ftrace_ops scratch = {};
	int err;

	if (!count)
		return 0;
	err = sift(&scratch, functions, count);
	ftrace_free_filter(&scratch);
	return err == -ENODEV ? -ENOLINK : err;
}

static void unhook(void)
{
	if (!registered)
		return;
	if (!unregister_ftrace_function(&ops)) {
		registered = false;
		return;
	}
	/* ftrace has shut itself down, and the kernel's text still calls us. */
	pr_err("ftrace has failed; this module can no longer be unloaded\n");
	/* Too late for that if this is rmmod, which then must not get as far as freeing us. */
	while (!try_module_get(THIS_MODULE))
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

int kt_hook_set(unsigned long *sites, u32 count)
{
	int err;

	if (!count) {
		unhook();
		return 0;
	}
	err = ftrace_set_filter_ips(&ops, sites, count, false, true);
	if (!err && !registered) {
		err = register_ftrace_function(&ops);
		registered = !err;
	}
	return err == -EBUSY || err == -ENODEV ? -ENOLINK : err;
}

void kt_hook_exit(void)
{
	ftrace_free_filter(&ops);
}
