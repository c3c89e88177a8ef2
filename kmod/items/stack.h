/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks of the current task. Any context up to NMI, unless noted. */
#ifndef KT_STACK_H
#define KT_STACK_H

#include <linux/instruction_pointer.h>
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

/* A function's return address, and where that lies on x86-64. */
struct kt_stack_start {
	unsigned long ip;
	unsigned long *slot;
};

#define kt_stack_here() \
	((struct kt_stack_start){ _RET_IP_, (unsigned long *)__builtin_frame_address(0) + 1 })

#define KT_FRAME_SIZE_BITS	(IS_ENABLED(CONFIG_UNWINDER_ORC) ? 10 : 0)

/*
 * What earlier walks have shown: how far above a return address the next one lies.
 * Zero it to start. Its user keeps interrupts off, and NMIs away from it.
 */
struct kt_frame_sizes {
	struct kt_frame_size {
		s32 address;	/* all code lies in the top 2 GiB */
		/* That many words, the outermost return address itself, or 0 if it varies. */
		s32 next;
	} at[1 << KT_FRAME_SIZE_BITS];
};

/* Takes the stack from a function that has not yet returned, and adds to @sizes. */
void kt_stack_walk_from(struct kt_kernel_stack *stack, struct kt_frame_sizes *sizes,
			struct kt_stack_start from);
/* The same, from @sizes alone and far quicker. False if that lacks a frame. */
bool kt_stack_retrace(struct kt_kernel_stack *stack, const struct kt_frame_sizes *sizes,
		      struct kt_stack_start from);

/* Makes @item a stack of the given type, and returns where it ends. */
static inline void *kt_stack_put(struct kt_item *item, u8 type, const unsigned long *frames,
				 u32 count, bool cut)
{
	*item = (struct kt_item){
		.size = sizeof(*item) + count * sizeof(*item->value),
		.type = type,
		.count = count,
		.info = cut ? KT_STACK_CUT : 0,
	};
	for (u32 i = 0; i < count; i++)
		item->value[i] = frames[i];
	return item->value + count;
}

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
