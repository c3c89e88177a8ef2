/* SPDX-License-Identifier: GPL-2.0-only */
/* The user registers that the kernel saves on entry. The tests compile this in user space too. */
#ifndef KT_ENTRY_FRAME_H
#define KT_ENTRY_FRAME_H

/*
 * An NMI can arrive in the first instructions of a system call or an interrupt, while
 * the @frame at the top of the task's @stack still holds an earlier entry's registers.
 * The frame is complete once the stack pointer has moved to that stack and past it.
 */
static inline bool kt_user_regs_saved(unsigned long sp, unsigned long stack, unsigned long frame)
{
	return sp >= stack && sp <= frame;
}

#endif
