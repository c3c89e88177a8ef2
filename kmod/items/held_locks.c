// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks belong to CPUs, not tasks: a run queue's is taken by one task and
 * released by the next. They may be released in any order, so each has a slot.
 *
 * An interrupt or NMI may come at any instruction, but releases all that it
 * takes, and so leaves both masks as it found them. Plain loads and stores will
 * therefore do, if a slot is claimed before it is filled and shown only after.
 *
 * A lock is noted when its function is called, a few instructions before that
 * turns preemption off. During those it is "only asked for", and an interrupt
 * or a preemption may still come. The code that deals with those uses that term.
 */
#include <linux/kprobes.h>
#include <linux/sched.h>
#include <linux/vmalloc.h>

#include "items/held_locks.h"

static_assert(BITS_PER_TYPE(u32) == KT_MAX_HELD_LOCKS);

DEFINE_PER_CPU_ALIGNED(struct kt_held_locks, kt_held_locks);
static unsigned long (*missed_trylocks)(void);
/* A bit for each thread id; see note_switch(). */
static unsigned long *displaced;

int kt_held_locks_alloc(unsigned long (*missed)(void))
{
	missed_trylocks = missed;
	displaced = vzalloc(PID_MAX_LIMIT / BITS_PER_BYTE);
	return displaced ? 0 : -ENOMEM;
}

void kt_held_locks_free(void)
{
	vfree(displaced);
}

static __always_inline void forget_all(struct kt_held_locks *held)
{
	WRITE_ONCE(held->shown, 0);
	WRITE_ONCE(held->claimed, 0);
}

void kt_held_locks_reset(void)
{
	struct kt_held_locks *held = this_cpu_ptr(&kt_held_locks);

	WRITE_ONCE(held->complete, false);
	forget_all(held);
}

void kt_held_locks_none(void)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);

	forget_all(held);
	if (likely(READ_ONCE(held->complete)))
		return;
	if (test_bit(current->pid, displaced))
		clear_bit(current->pid, displaced);
	WRITE_ONCE(held->missed, missed_trylocks());
	WRITE_ONCE(held->complete, true);
}
NOKPROBE_SYMBOL(kt_held_locks_none);

void kt_held_locks_add(unsigned long lock, unsigned long caller, u64 time, u32 context)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);
	u32 claimed = READ_ONCE(held->claimed), shown = READ_ONCE(held->shown);
	u32 nr = fls(claimed), hides = 0;

	/* Slots rise in the order of taking, unless a hand-over-hand chain has reached the top. */
	if (unlikely(nr == KT_MAX_HELD_LOCKS)) {
		if (claimed == U32_MAX) {
			WRITE_ONCE(held->complete, false);
			return;
		}
		nr = ffz(claimed);
	}
	/* We have interrupted the taking of the newest, which is only asked for. */
	if (unlikely(shown && hweight32(shown) > (context & PREEMPT_MASK)))
		hides = BIT(__fls(shown));

	WRITE_ONCE(held->claimed, claimed | BIT(nr));
	barrier();
	held->slots[nr] = (struct kt_held_lock){ lock, caller, time, current->pid, hides };
	barrier();
	WRITE_ONCE(held->shown, (shown | BIT(nr)) & ~hides);
}
NOKPROBE_SYMBOL(kt_held_locks_add);

/*
 * The last task's run queue lock has been released. Any other that it left was
 * only asked for, and will be taken unseen when and where it runs again. So it
 * is marked, and a CPU that runs a marked task starts afresh. This is the one
 * write that CPUs share, and takes a preemption within those few instructions.
 */
static __always_inline void note_switch(struct kt_held_locks *held, pid_t last)
{
	if (unlikely(READ_ONCE(held->claimed))) {
		set_bit(last, displaced);
		forget_all(held);
	}
	if (unlikely(test_bit(current->pid, displaced)))
		WRITE_ONCE(held->complete, false);
}

const struct kt_held_lock *kt_held_locks_find(unsigned long lock)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);
	u32 left, nr;

	for (left = READ_ONCE(held->shown); left; left &= ~BIT(nr)) {
		nr = __fls(left);
		if (held->slots[nr].lock == lock)
			return &held->slots[nr];
	}
	WRITE_ONCE(held->complete, false);
	return NULL;
}
NOKPROBE_SYMBOL(kt_held_locks_find);

void kt_held_locks_remove(const struct kt_held_lock *slot)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);
	u32 others = ~BIT(slot - held->slots);
	pid_t taker = slot->tid;

	WRITE_ONCE(held->shown, (READ_ONCE(held->shown) & others) | slot->hides);
	barrier();
	WRITE_ONCE(held->claimed, READ_ONCE(held->claimed) & others);
	if (taker != current->pid)
		note_switch(held, taker);
}
NOKPROBE_SYMBOL(kt_held_locks_remove);

u32 kt_held_locks_look(u32 *slots)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);
	u32 depth;

	if (!READ_ONCE(held->complete))
		return 0;
	*slots = READ_ONCE(held->shown);
	depth = hweight32(*slots);
	/* A trylock that its probe missed can be held only if the count has room for it. */
	if ((preempt_count() & PREEMPT_MASK) > depth + PREEMPT_DISABLE_OFFSET &&
	    READ_ONCE(held->missed) != missed_trylocks()) {
		WRITE_ONCE(held->complete, false);
		return 0;
	}
	return KT_ITEM_BYTES(depth);
}
NOKPROBE_SYMBOL(kt_held_locks_look);

void *kt_held_locks_fill(struct kt_item *item, u32 slots)
{
	const struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);
	u32 depth = 0;

	for (; slots; slots &= slots - 1)
		item->value[depth++] = held->slots[__ffs(slots)].lock;
	*item = (struct kt_item){ KT_ITEM_BYTES(depth), KT_ITEM_LOCKS, depth };
	return item->value + depth;
}
NOKPROBE_SYMBOL(kt_held_locks_fill);
