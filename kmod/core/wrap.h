/* SPDX-License-Identifier: GPL-2.0-only */
/* This module's side of wrapped calls: finding the landings, and seeing through them. */
#ifndef KT_WRAP_H
#define KT_WRAP_H

#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "arch/landing.h"

/* A call is not wrapped once its task has less stack left than this. */
#define KT_WRAP_STACK_MARGIN	(THREAD_SIZE / 4)

/* Until the landing module has been found, no address is near these. */
extern unsigned long kt_short_landing, kt_long_landing;

/* Takes hold of the landing module, if it is loaded. */
void kt_wrap_find_landings(void);
/* Returns an enum kt_wrap_obstacle, or 0. This does not need kt_lock. */
u32 kt_wrap_obstacle(void);
/* Must come before the first call is wrapped. A handler may then run at any time, on any CPU. */
void kt_wrap_set_handlers(void (*short_frame)(void), void (*long_frame)(void));
/* These two are called as the module unloads, without kt_lock. */
void kt_wrap_remove_handlers(void);
void kt_wrap_exit(void);

/* The rest is for the trace path. */

static __always_inline bool kt_is_landing(unsigned long address)
{
	return address - kt_short_landing < KT_LANDINGS_BYTES;
}

/* The stack pointer that a wrapped function had at its hook. */
static __always_inline unsigned long kt_frame_sp(const struct kt_wrap_frame *frame)
{
	return (unsigned long)(frame + 1) - KT_PUSHED_BY_CALL;
}

unsigned long kt_wrap_skip_frames(unsigned long caller, unsigned long sp);

/*
 * A function that a wrapped one has jumped to inherits its landing. Given the return
 * address and the stack pointer at a function's start, this finds the real return address.
 */
static __always_inline unsigned long kt_real_caller(unsigned long caller, unsigned long sp)
{
	return unlikely(kt_is_landing(caller)) ? kt_wrap_skip_frames(caller, sp) : caller;
}

/* The same, from the registers that a kretprobe's handler gets. */
static __always_inline unsigned long kt_returning_to(struct pt_regs *regs)
{
	return kt_real_caller(instruction_pointer(regs),
			      kernel_stack_pointer(regs) - KT_PUSHED_BY_CALL);
}

static __always_inline bool kt_stack_is_low(unsigned long sp)
{
	/* There every stack is aligned, those of interrupts too. */
	if (IS_ENABLED(CONFIG_ARM64))
		return sp % THREAD_SIZE < KT_WRAP_STACK_MARGIN;
	return sp - (unsigned long)task_stack_page(current) < KT_WRAP_STACK_MARGIN;
}

#endif
