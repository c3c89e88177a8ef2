// SPDX-License-Identifier: GPL-2.0-only
#include <linux/compat.h>
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "arch/entry_frame.h"
#include "core/wrap.h"
#include "items/stack.h"

#ifdef CONFIG_UNWINDER_ORC

#include <asm/unwind.h>

static __always_inline unsigned long *outermost_slot(void)
{
	return (unsigned long *)task_pt_regs(current) - 1;
}

/* Returns the place of @address if it has one, and else another's. */
static __always_inline u32 size_index(const struct kt_frame_sizes *sizes, unsigned long address)
{
	u32 index = hash_32(address, KT_FRAME_SIZE_BITS);

	return index ^ (sizes->at[index].address != address);
}

/* Where the unwinder found its latest address, or NULL if that is no plain return address. */
static unsigned long *slot_of(const struct unwind_state *state)
{
	unsigned long *slot = (unsigned long *)state->sp - 1;

	if (unwind_done((struct unwind_state *)state) || state->regs || state->signal ||
	    !object_is_on_stack(slot) || READ_ONCE_NOCHECK(*slot) != state->ip)
		return NULL;
	return slot;
}

static void learn(struct kt_frame_sizes *sizes, unsigned long address, s32 next)
{
	u32 index = size_index(sizes, address);
	struct kt_frame_size *size = &sizes->at[index];

	if (size->address != address) {
		/* The newer of the two that share these places stays. */
		*size = sizes->at[index ^ 1];
		sizes->at[index ^ 1] = (struct kt_frame_size){ address, next };
	} else if (size->next != next) {
		size->next = 0;
	}
}

/*
 * Only a frame that is found by %rbp can vary in size. That of a system call's entry does so
 * at random, and is the outermost. Any other is given up once it has been seen to vary.
 */
static void step_and_learn(struct unwind_state *state, struct kt_frame_sizes *sizes)
{
	unsigned long address = state->ip, bp = state->bp, *slot = slot_of(state), *next;

	unwind_next_frame(state);
	next = slot_of(state);
	if (!slot || next <= slot || address < __START_KERNEL_map)
		return;
	if (next == outermost_slot() && next == (unsigned long *)bp + 1)
		learn(sizes, address, state->ip);
	else
		learn(sizes, address, next - slot);
}

bool kt_stack_retrace(struct kt_kernel_stack *stack, const struct kt_frame_sizes *sizes,
		      struct kt_stack_start from)
{
	unsigned long *slot = from.slot, *top = outermost_slot();
	u32 count = 0;

	if (!object_is_on_stack(slot))
		return false;
	while (slot < top && count < KT_MAX_FRAMES - 1) {
		unsigned long address = READ_ONCE_NOCHECK(*slot);
		const struct kt_frame_size *size = &sizes->at[size_index(sizes, address)];

		if (size->address != address)
			return false;
		if (!kt_is_landing(address))
			stack->frames[count++] = address;
		if (size->next > 0)
			slot += size->next;
		else if (size->next && size->next == READ_ONCE_NOCHECK(*top))
			slot = top;
		else
			return false;
	}
	if (slot != top)
		return false;
	stack->frames[count] = READ_ONCE_NOCHECK(*top);
	stack->nr_frames = count + 1;
	stack->cut = false;
	return true;
}

#else

bool kt_stack_retrace(struct kt_kernel_stack *stack, const struct kt_frame_sizes *sizes,
		      struct kt_stack_start from)
{
	return false;
}

#endif
NOKPROBE_SYMBOL(kt_stack_retrace);

#ifdef CONFIG_X86_64

#include <asm/unwind.h>

static bool reached_user(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_GUESS
	return false;
#else
	return state->regs && user_mode(state->regs);
#endif
}

/*
 * ORC gets past a BPF program by its frame pointer, but notes an error that it never takes
 * back. Only an error that ends the walk means that the outer frames are missing.
 */
static bool has_frame(struct unwind_state *state)
{
	if (unwind_done(state))
		return false;
	state->error = false;
	return !reached_user(state);
}

/* Adds the callers. False if it did not get to the outermost. */
static bool add_callers(struct kt_kernel_stack *stack, struct pt_regs *regs)
{
	/* The scheduler's events have no real registers, only a PC and a frame. */
	bool real = regs->flags & X86_EFLAGS_FIXED;
	struct unwind_state state;

	if (IS_ENABLED(CONFIG_UNWINDER_GUESS))
		return false;
	unwind_start(&state, current, real ? regs : NULL, real ? NULL : (void *)regs->sp);
	for (; has_frame(&state); unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address || stack->nr_frames == KT_MAX_FRAMES)
			return false;
		if (!kt_is_landing(address) && (real || stack->nr_frames > 1 || address != regs->ip))
			stack->frames[stack->nr_frames++] = address;
	}
	return !unwind_error(&state);
}

#ifndef CONFIG_UNWINDER_ORC
static void step_and_learn(struct unwind_state *state, struct kt_frame_sizes *sizes)
{
	unwind_next_frame(state);
}
#endif

static bool add_frames_from(struct kt_kernel_stack *stack, struct kt_frame_sizes *sizes,
			    struct kt_stack_start from)
{
	struct unwind_state state;

	if (IS_ENABLED(CONFIG_UNWINDER_GUESS))
		return false;
	/* The frame-pointer unwinder knows a frame by its saved %rbp, and ORC by what follows. */
	unwind_start(&state, current, NULL, from.slot - !IS_ENABLED(CONFIG_UNWINDER_ORC));
	if (!unwind_done(&state))
		step_and_learn(&state, sizes);
	for (; has_frame(&state); step_and_learn(&state, sizes)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address || stack->nr_frames == KT_MAX_FRAMES)
			return false;
		if (!kt_is_landing(address))
			stack->frames[stack->nr_frames++] = address;
	}
	return !unwind_error(&state);
}

static bool is_native(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

static unsigned long thread_pointer(void)
{
	return current->thread.fsbase;
}

static void copy_regs(u64 *to, const struct pt_regs *regs)
{
	const u64 in_order[] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13, regs->r14,
		regs->r15, regs->ip,
	};

	memcpy_and_pad(to, sizeof_field(struct kt_user_state, regs), in_order, sizeof(in_order), 0);
}

#else /* CONFIG_ARM64 */

/* A module can unwind only from here, and looks for the stack's first frame among those. */
static bool add_outer_frames(struct kt_kernel_stack *stack)
{
	unsigned long *found = stack->frames + 1;
	const u32 room = ARRAY_SIZE(stack->frames) - 1;
	u32 count = 0, first = 0;

	if (IS_ENABLED(CONFIG_STACKTRACE))
		count = stack_trace_save(found, room, 0);
	while (first < count && found[first] != stack->frames[0])
		first++;
	if (first++ == count)
		return false;

	for (; first < count && stack->nr_frames < KT_MAX_FRAMES; first++)
		if (!kt_is_landing(found[first]))
			stack->frames[stack->nr_frames++] = found[first];
	return count < room && first == count;
}

/* An exception leaves its PC among the frames. */
static bool add_callers(struct kt_kernel_stack *stack, struct pt_regs *regs)
{
	return add_outer_frames(stack);
}

static bool add_frames_from(struct kt_kernel_stack *stack, struct kt_frame_sizes *sizes,
			    struct kt_stack_start from)
{
	return add_outer_frames(stack);
}

static bool is_native(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

static unsigned long thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

static void copy_regs(u64 *to, const struct pt_regs *regs)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[ARRAY_SIZE(regs->regs)] = regs->sp;
}

#endif

void kt_stack_walk(struct kt_kernel_stack *stack, struct pt_regs *regs)
{
	stack->frames[0] = instruction_pointer(regs);
	stack->nr_frames = 1;
	stack->cut = !add_callers(stack, regs);
}

void kt_stack_walk_from(struct kt_kernel_stack *stack, struct kt_frame_sizes *sizes,
			struct kt_stack_start from)
{
	stack->frames[0] = from.ip;
	stack->nr_frames = 1;
	stack->cut = !add_frames_from(stack, sizes, from);
}

struct pt_regs *kt_stack_user_regs(const struct pt_regs *kernel, u32 context)
{
	struct pt_regs *regs = task_pt_regs(current);

	if (current->flags & PF_KTHREAD || !current->mm)
		return NULL;
	if (in_nmi() && !(context & (HARDIRQ_MASK | SOFTIRQ_OFFSET)) &&
	    !kt_user_regs_saved(kernel->sp, (unsigned long)task_stack_page(current),
				(unsigned long)regs))
		return NULL;
	/* The workers of io_uring and vhost share a program's memory, but have no PC in it. */
	return user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

/*
 * No frame lies above the first thread's arguments, nor above the thread-local
 * storage that C libraries put on top of the other threads' stacks.
 */
u32 kt_stack_user_bytes(struct pt_regs *regs)
{
	unsigned long sp = user_stack_pointer(regs);
	unsigned long bytes = min(READ_ONCE(current->mm->start_stack) - sp, thread_pointer() - sp);

	if (!is_native(regs))
		return 0;
	return ALIGN(clamp_t(unsigned long, bytes, 1, KT_MAX_USER_STACK), sizeof(u64));
}

/* Page by page, as a large local array may leave some untouched. */
void kt_stack_copy_user(struct kt_user_state *state, struct pt_regs *regs, u32 bytes)
{
	unsigned long from = user_stack_pointer(regs);
	u32 done, step;

	copy_regs(state->regs, regs);
	for (done = 0; done < bytes; done += step, from += step) {
		step = min_t(u32, bytes - done, PAGE_SIZE - offset_in_page(from));
		if (copy_from_user_nofault(state->stack + done, (const void __user *)from, step))
			memset(state->stack + done, 0, step);
	}
}
