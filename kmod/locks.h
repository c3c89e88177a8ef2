/* SPDX-License-Identifier: GPL-2.0-only */
/* The hooks and probes on the kernel's spinlock functions, which feed held.c. */
#ifndef KT_LOCKS_H
#define KT_LOCKS_H

#include <linux/ftrace.h>

#include "session.h"

#define KT_MAX_LOCK_SITES	40

/* Why this kernel's locks cannot be tracked, or 0: enum kt_lock_obstacle. */
u32 kt_locks_obstacle(void);

/* Whether @value will do for kt_config.locks. */
int kt_locks_check(const struct kt_session *session, u32 value);
/* Changes the setting, also while tracing, or fails with no change. Turning it off cannot fail. */
int kt_locks_set(struct kt_session *session, bool on);

/* Around the installing and uninstalling of the points, whose ftrace_ops they share. */
int kt_locks_install(struct kt_session *session);
void kt_locks_uninstall(struct kt_session *session);
/* Gives the sites that it must hook just now, and how many. */
u32 kt_locks_sites(unsigned long sites[KT_MAX_LOCK_SITES]);

/* The rest is the trace path. */

static __always_inline bool kt_locks_tracked(const struct kt_cpu *cpu)
{
	return READ_ONCE(cpu->hook_gate) == KT_GATE_EVERY_TASK;
}

/* For any hit on a CPU that tracks locks. */
void kt_locks_hit(struct kt_cpu *cpu, unsigned long ip, unsigned long caller,
		  struct ftrace_regs *fregs);

/* Changes whenever a trylock, on any CPU, goes by unseen. */
unsigned long kt_locks_missed(void);

#endif
