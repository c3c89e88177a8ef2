/* SPDX-License-Identifier: GPL-2.0-only */
/* The spinlocks that each CPU holds. All of this is the trace path, and about this CPU. */
#ifndef KT_HELD_H
#define KT_HELD_H

#include <linux/bitops.h>
#include <linux/threads.h>

#include "session.h"

/* A call to a lock function. */
struct kt_lock_call {
	unsigned long lock;
	unsigned long ip, caller, sp;
	u32 context;		/* as in a record; without the share of a lock being taken */
	u32 psr;
};

/* A bit for each thread id; locks.c provides them while locks are tracked. */
#define KT_DISPLACED_BYTES	(PID_MAX_LIMIT / BITS_PER_BYTE)
extern unsigned long *kt_displaced;

/* Tracking is about to begin, and nothing is known. */
void kt_held_reset(void);

/* These track the call and, if its task is selected, record it. */
void kt_held_take(struct kt_cpu *cpu, const struct kt_lock_call *call);
void kt_held_release(struct kt_cpu *cpu, const struct kt_lock_call *call);
/* Before kt_held_take(), if the lock has not raised the preemption count yet. */
void kt_held_settle(const struct kt_lock_call *call);

/* The size of a record's KT_ITEM_LOCKS, or 0 if it gets none, and @slots to fill it from. */
u32 kt_held_look(u32 *slots);
void kt_held_fill(struct kt_item *item, u32 slots);

#endif
