// SPDX-License-Identifier: GPL-2.0-only
/*
 * A suspend may reset the TSC or leave it running, while CLOCK_MONOTONIC stands
 * still. On resume we move kt_tsc_offset, so that our clock has advanced exactly
 * as far as CLOCK_MONOTONIC has. Nothing is recorded until then.
 */
#include <linux/math64.h>

#include "compat.h"
#include "control/suspend.h"
#include "control/tracer.h"
#include "core/clock.h"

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

void kt_suspend_init(void)
{
	kt_register_syscore(&syscore);
}

void kt_suspend_exit(void)
{
	kt_unregister_syscore(&syscore);
}
