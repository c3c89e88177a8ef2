/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns calls of the kernel's lock functions into records, and into changes of the held locks. */
#ifndef KT_LOCK_CALLS_H
#define KT_LOCK_CALLS_H

#include "core/count_table.h"
#include "items/held_locks.h"
#include "items/record.h"

#define KT_MAX_LOCK_SITES	40
#define KT_LOCK_SLOTS		256

/*
 * KT_LOCK_OBSTACLE says why this kernel's locks cannot be tracked, or is 0. An
 * architecture inlines the lock functions all together, or else only the plain unlocks.
 */
#if defined(CONFIG_PREEMPT_RT)
#define KT_LOCK_OBSTACLE	KT_LOCKS_SLEEP
#elif !defined(CONFIG_SMP) || !defined(CONFIG_UNINLINE_SPIN_UNLOCK) || \
	defined(CONFIG_INLINE_SPIN_LOCK) || defined(CONFIG_INLINE_SPIN_UNLOCK_IRQ) || \
	defined(CONFIG_INLINE_READ_UNLOCK) || defined(CONFIG_INLINE_WRITE_UNLOCK)
#define KT_LOCK_OBSTACLE	KT_LOCKS_INLINED
#elif !defined(CONFIG_PREEMPT_COUNT)
#define KT_LOCK_OBSTACLE	KT_LOCKS_NO_COUNT
#elif !defined(CONFIG_KRETPROBES)
#define KT_LOCK_OBSTACLE	KT_LOCKS_NO_KRETPROBES
#endif

/* Initialises an array of lock functions, which may not exist if there is an obstacle. */
#ifdef KT_LOCK_OBSTACLE
#define KT_LOCK_FUNCTIONS(...)	{}
#else
#define KT_LOCK_OBSTACLE	0
#define KT_LOCK_FUNCTIONS(...)	{ __VA_ARGS__ }
#endif

/* The hooks of the lock functions. A slot's flags are the type of record that it makes. */
extern struct kt_slot kt_lock_slots[KT_LOCK_SLOTS + KT_MAX_LOCK_SITES];

static __always_inline struct kt_slot *kt_lock_slot(unsigned long ip)
{
	struct kt_index index = { kt_lock_slots, (KT_LOCK_SLOTS - 1) * sizeof(struct kt_slot) };

	return kt_index_probe(&index, ip, ip);
}

/* These two are called as the module loads. @type is KT_REC_LOCK or KT_REC_UNLOCK. */
void kt_lock_calls_init(void);
void kt_lock_calls_add(const void *function, enum kt_record_type type);
/* Lists the ftrace sites of the lock functions, and returns their number or an errno. */
int kt_lock_calls_sites(unsigned long ips[KT_MAX_LOCK_SITES]);

/*
 * The rest is for the trace path, on a CPU that tracks locks. The context in a @place is
 * without the share of a lock that is being taken.
 */

/* Returns KT_REC_LOCK or KT_REC_UNLOCK for the hook of a lock function, and 0 for others. */
static __always_inline u8 kt_lock_call_type(unsigned long ip)
{
	return kt_lock_slot(ip)->flags;
}

/* @taken is the lock that an unlock ends, if that is known. */
static __always_inline void kt_record_set_lock(struct kt_record *rec, unsigned long lock,
					       const struct kt_held_lock *taken)
{
	rec->lock.address = lock;
	rec->lock.taken_time = taken ? taken->time : 0;
	rec->lock.taken_caller = taken ? taken->caller : 0;
	rec->arg[3] = 0;
	rec->arg[4] = 0;
	rec->arg[5] = 0;
}

void kt_lock_call(struct kt_cpu *cpu, u8 type, unsigned long lock, const struct kt_place *place);
/* For a trylock that has succeeded. */
void kt_lock_taken(struct kt_cpu *cpu, unsigned long lock, const struct kt_place *place);

#endif
