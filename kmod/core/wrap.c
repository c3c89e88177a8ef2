// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/security.h>

#include "core/drain.h"
#include "core/wrap.h"

unsigned long kt_short_landing __read_mostly = BIT(63), kt_long_landing __read_mostly;
static const struct kt_landings *landings;
static bool handling;

void kt_wrap_find_landings(void)
{
	if (landings)
		return;
	WRITE_ONCE(landings, symbol_get(kt_landings_v1));
	if (!landings)
		return;
	WRITE_ONCE(kt_long_landing, landings->long_frame);
	WRITE_ONCE(kt_short_landing, landings->short_frame);
}

u32 kt_wrap_obstacle(void)
{
	if (kt_trampoline_obstacle())
		return kt_trampoline_obstacle();
	if (!READ_ONCE(landings))
		return KT_WRAP_NO_LANDING;
	/* Wrapping the wrong function would let root write to the kernel's memory. */
	return security_locked_down(LOCKDOWN_DEV_MEM) ? KT_WRAP_LOCKDOWN : 0;
}

void kt_wrap_set_handlers(void (*short_frame)(void), void (*long_frame)(void))
{
	if (!handling)
		landings->set_handlers(short_frame, long_frame);
	handling = true;
}

void kt_wrap_remove_handlers(void)
{
	if (!handling)
		return;
	landings->set_handlers(NULL, NULL);
	/* A task may have been preempted in a handler. This does not wait for idle ones. */
	synchronize_rcu_tasks();
	kt_drain(cpu_possible_mask);
}

void kt_wrap_exit(void)
{
	if (landings)
		symbol_put(kt_landings_v1);
}

unsigned long kt_wrap_skip_frames(unsigned long caller, unsigned long sp)
{
	while (kt_is_landing(caller)) {
		const struct kt_wrap_frame *frame;

		frame = (void *)sp + KT_PUSHED_BY_CALL + KT_FRAME_RECORD_BYTES +
			(caller == kt_short_landing ? 0 : KT_LONG_EXTRA_BYTES);
		caller = kt_strip_signature(READ_ONCE_NOCHECK(frame->caller));
		sp = kt_frame_sp(frame);
	}
	return caller;
}
NOKPROBE_SYMBOL(kt_wrap_skip_frames);
