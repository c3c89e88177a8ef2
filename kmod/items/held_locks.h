/* SPDX-License-Identifier: GPL-2.0-only */
/* The spinlocks and rwlocks that each CPU holds. */
#ifndef KT_HELD_LOCKS_H
#define KT_HELD_LOCKS_H

#include <linux/types.h>

#include <ktracer.h>

struct kt_held_lock {
	unsigned long lock;
	unsigned long caller;
	u64 time;
	const struct task_struct *task;		/* only ever compared */
	pid_t tid;
	u32 hides;				/* a slot that is not shown meanwhile */
};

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
void kt_held_locks_fill(struct kt_item *item, u32 slots);

#endif
