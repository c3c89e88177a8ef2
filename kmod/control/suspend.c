// SPDX-License-Identifier: GPL-2.0-only
#include <linux/math64.h>
#include <linux/suspend.h>

#include "compat.h"
#include "control/lock.h"
#include "control/suspend.h"
#include "control/tracer.h"
#include "core/clock.h"

#ifdef CONFIG_X86_64

/*
 * A deep sleep may reset the TSC. On resume we move kt_tsc_offset, so that our clock has
 * advanced exactly as far as CLOCK_MONOTONIC has. Nothing is recorded until then.
 */
static struct kt_clock_pair before;

/* Both of these run with interrupts off, on the only CPU that is still running. */
static int suspend(KT_SYSCORE_ARGS)
{
	kt_gate_set_online(&kt_tracer.session, false);
	before = kt_clock_read();
	return 0;
}

static void resume(KT_SYSCORE_ARGS)
{
	struct kt_clock_pair now = kt_clock_read();
	u64 elapsed = mul_u64_u64_div_u64(max(now.mono_ns, before.mono_ns) - before.mono_ns,
					  kt_cycles_hz(), NSEC_PER_SEC);

	kt_tsc_offset += before.time + elapsed - now.time;
	kt_gate_set_online(&kt_tracer.session, true);
}

KT_DEFINE_SYSCORE(syscore, suspend, resume);

#endif

/*
 * In other sleeps the counter runs on while CLOCK_MONOTONIC stands still. A clock pair
 * on each side keeps readers from spreading that difference over the records around it.
 */
static int sleep_changed(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&kt_lock);
	if (kt_tracer.session.allocated)
		kt_clock_note();
	kt_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call = sleep_changed };

void kt_suspend_init(void)
{
	register_pm_notifier(&sleep_notifier);
#ifdef CONFIG_X86_64
	kt_register_syscore(&syscore);
#endif
}

void kt_suspend_exit(void)
{
#ifdef CONFIG_X86_64
	kt_unregister_syscore(&syscore);
#endif
	unregister_pm_notifier(&sleep_notifier);
}
