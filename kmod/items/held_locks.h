/* SPDX-License-Identifier: GPL-2.0-only */
/* The spinlocks and rwlocks that each CPU holds. */
#ifndef KT_HELD_LOCKS_H
#define KT_HELD_LOCKS_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include "core/record.h"

struct kt_held_lock {
	unsigned long lock;
	unsigned long caller;
	u64 time;
	pid_t tid;
	u32 hides;				/* a slot that is not shown meanwhile */
};

struct kt_held_locks {
	u32 claimed;
	u32 shown;
	bool complete;		/* no lock is held but these */
	unsigned long missed;	/* the missed trylocks, when that was last known to be so */
	struct kt_held_lock slots[KT_MAX_HELD_LOCKS];
};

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
/* A task that could be preempted is asking for a lock, so the CPU holds none. */
void kt_held_locks_none(void);

/* @context is the preemption count without the new lock's share. */
void kt_held_locks_add(unsigned long lock, unsigned long caller, u64 time, u32 context);
/* Returns NULL if the taking of @lock was not seen. */
const struct kt_held_lock *kt_held_locks_find(unsigned long lock);
void kt_held_locks_remove(const struct kt_held_lock *slot);

/* Returns the size of a record's KT_ITEM_LOCKS, or 0 if it gets none, and @slots to fill it from. */
u32 kt_held_locks_look(u32 *slots);
/* Returns the end of the item. */
void *kt_held_locks_fill(struct kt_item *item, u32 slots);

/*
 * The usual case, given the preemption count: it counts only locks, and those fill the first
 * slots. The functions after this one are quicker forms of those above, for that case alone.
 */
static __always_inline bool kt_held_locks_are_plain(u32 depth)
{
	u32 slots;

	if (depth >= KT_MAX_HELD_LOCKS)
		return false;
	slots = BIT(depth) - 1;
	return raw_cpu_read(kt_held_locks.complete) && raw_cpu_read(kt_held_locks.shown) == slots &&
	       raw_cpu_read(kt_held_locks.claimed) == slots;
}

static __always_inline struct kt_held_lock *kt_held_locks_slot(u32 nr)
{
	return raw_cpu_ptr(&kt_held_locks)->slots + nr;
}

static __always_inline void kt_held_locks_fill_plain(struct kt_item *item, u32 depth)
{
	const struct kt_held_lock *slot = kt_held_locks_slot(0);

	*(u64 *)item = KT_RECORD_HEAD(KT_ITEM_LOCKS, KT_ITEM_BYTES(depth), depth);
	for (u64 *value = item->value; depth; depth--)
		*value++ = slot++->lock;
}

static __always_inline void kt_held_locks_push(u32 depth, unsigned long lock, unsigned long caller,
					       u64 time)
{
	u32 slots = (2U << depth) - 1;

	raw_cpu_write(kt_held_locks.claimed, slots);
	barrier();
	*kt_held_locks_slot(depth) = (struct kt_held_lock){ lock, caller, time, current->pid };
	barrier();
	raw_cpu_write(kt_held_locks.shown, slots);
}

/* Whether kt_held_locks_pop() is all that the release of @lock calls for. */
static __always_inline bool kt_held_locks_is_newest(u32 depth, unsigned long lock)
{
	const struct kt_held_lock *slot;

	if (depth - 1 >= KT_MAX_HELD_LOCKS)
		return false;
	slot = kt_held_locks_slot(depth - 1);
	return slot->lock == lock && slot->tid == current->pid && !slot->hides;
}

static __always_inline void kt_held_locks_pop(u32 depth)
{
	u32 slots = (1U << (depth - 1)) - 1;

	barrier();
	raw_cpu_write(kt_held_locks.shown, slots);
	barrier();
	raw_cpu_write(kt_held_locks.claimed, slots);
}

#endif
