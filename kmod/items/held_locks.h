/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The spinlocks and rwlocks that each CPU holds.
 *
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
#ifndef KT_HELD_LOCKS_H
#define KT_HELD_LOCKS_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include <ktracer.h>

struct kt_held_lock {
	unsigned long lock;
	unsigned long caller;
	u64 time;
	pid_t tid;
	u32 hides;			/* a slot that is not shown meanwhile */
};

struct kt_held_locks {
	u32 claimed;
	u32 shown;
	bool complete;			/* no lock is held but these */
	unsigned long missed;		/* the missed trylocks, when that was last known to be so */
	struct kt_held_lock slots[KT_MAX_HELD_LOCKS];
};

static_assert(BITS_PER_TYPE(u32) == KT_MAX_HELD_LOCKS);

DECLARE_PER_CPU_ALIGNED(struct kt_held_locks, kt_held_locks);

/*
 * These two calls enclose all tracking. The value of @missed_trylocks() changes whenever
 * a trylock, on any CPU, goes by unseen.
 */
int kt_held_locks_alloc(unsigned long (*missed_trylocks)(void));
void kt_held_locks_free(void);

/* The rest is for the trace path, and concerns this CPU. */

/* Tracking is about to begin, and nothing is known. */
void kt_held_locks_reset(void);
/* These are the rare cases of the functions below. */
void kt_held_locks_complete(void);
void kt_held_locks_switched(pid_t last);
bool kt_held_locks_doubt(void);

/* A task that could be preempted is asking for a lock, so the CPU holds none. */
static __always_inline void kt_held_locks_none(void)
{
	raw_cpu_write(kt_held_locks.shown, 0);
	barrier();
	raw_cpu_write(kt_held_locks.claimed, 0);
	if (unlikely(!raw_cpu_read(kt_held_locks.complete)))
		kt_held_locks_complete();
}

/* @context is the preemption count without the new lock's share. */
static __always_inline void kt_held_locks_add(unsigned long lock, unsigned long caller, u64 time,
					      u32 context)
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

/* Returns NULL if the taking of @lock was not seen. */
static __always_inline const struct kt_held_lock *kt_held_locks_find(unsigned long lock)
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

static __always_inline void kt_held_locks_remove(const struct kt_held_lock *slot)
{
	struct kt_held_locks *held = raw_cpu_ptr(&kt_held_locks);
	u32 others = ~BIT(slot - held->slots);
	pid_t taker = slot->tid;

	WRITE_ONCE(held->shown, (READ_ONCE(held->shown) & others) | slot->hides);
	barrier();
	WRITE_ONCE(held->claimed, READ_ONCE(held->claimed) & others);
	if (unlikely(taker != current->pid))
		kt_held_locks_switched(taker);
}

/* Returns the size of a record's KT_ITEM_LOCKS, or 0 if it gets none, and @slots to fill it from. */
static __always_inline u32 kt_held_locks_look(u32 *slots)
{
	u32 depth;

	if (unlikely(!raw_cpu_read(kt_held_locks.complete)))
		return 0;
	*slots = raw_cpu_read(kt_held_locks.shown);
	depth = *slots ? hweight32(*slots) : 0;
	/* A trylock that its probe missed can be held only if the count has room for it. */
	if (unlikely((preempt_count() & PREEMPT_MASK) > depth + PREEMPT_DISABLE_OFFSET) &&
	    kt_held_locks_doubt())
		return 0;
	return sizeof(struct kt_item) + depth * sizeof(u64);
}

/* Returns the end of the item. */
static __always_inline void *kt_held_locks_fill(struct kt_item *item, u32 slots)
{
	u64 *value = item->value;

	*item = (struct kt_item){ .size = sizeof(*item), .type = KT_ITEM_LOCKS };
	for (; slots; slots &= slots - 1) {
		*value++ = raw_cpu_read(kt_held_locks.slots[__ffs(slots)].lock);
		item->size += sizeof(*value);
		item->count++;
	}
	return value;
}

#endif
