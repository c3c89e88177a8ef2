/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks of the task that a sample interrupted. Any context up to NMI. */
#ifndef KT_STACK_H
#define KT_STACK_H

#include <linux/ptrace.h>

#include <ktracer.h>

/* Some unwinders start at the handler, and need room for its own frames. */
#define KT_SPARE_FRAMES	32

struct kt_kernel_stack {
	u32 nr_frames;
	bool cut;
	unsigned long frames[KT_MAX_FRAMES + KT_SPARE_FRAMES];
};

/* @regs are of kernel mode. */
void kt_stack_walk(struct kt_kernel_stack *stack, struct pt_regs *regs);

/*
 * The current task's registers in user mode, given the kernel's that a sample
 * interrupted in @context. NULL if it never runs there, or has not saved them yet.
 */
struct pt_regs *kt_stack_user_regs(const struct pt_regs *kernel, u32 context);
/* How much of its stack is worth copying; 0 if it cannot be unwound. */
u32 kt_stack_user_bytes(struct pt_regs *regs);
/* Fills ->regs and ->stack. */
void kt_stack_copy_user(struct kt_user_state *state, struct pt_regs *regs, u32 bytes);

#endif
