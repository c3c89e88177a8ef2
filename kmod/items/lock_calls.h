/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns calls of the kernel's lock functions into records, and into changes of the held locks. */
#ifndef KT_LOCK_CALLS_H
#define KT_LOCK_CALLS_H

#include <linux/ftrace.h>

#include "core/session.h"

#define KT_MAX_LOCK_SITES	40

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

struct kt_lock_call {
	unsigned long lock;
	unsigned long ip, caller, sp;
	u32 context;		/* as in a record; without the share of a lock being taken */
	u32 psr;
};

/* These two are called as the module loads. @type is KT_REC_LOCK or KT_REC_UNLOCK. */
void kt_lock_calls_init(void);
void kt_lock_calls_add(const void *function, enum kt_record_type type);
/* Lists the ftrace sites of the lock functions, and returns their number or an errno. */
int kt_lock_calls_sites(unsigned long ips[KT_MAX_LOCK_SITES]);

/* The trace path calls this for every hook, on a CPU that tracks locks. */
void kt_lock_calls_hit(struct kt_cpu *cpu, unsigned long ip, unsigned long caller,
		       struct ftrace_regs *fregs);
/* And this for a trylock that has succeeded. */
void kt_lock_calls_take(struct kt_cpu *cpu, const struct kt_lock_call *call);

#endif
