/* SPDX-License-Identifier: GPL-2.0-only */
/* The per-CPU gates through which the trace path reaches a session. */
#ifndef KT_GATE_H
#define KT_GATE_H

#include <linux/sched.h>

#include "arch/arch.h"
#include "core/drain.h"
#include "core/session.h"

/* Every task is in some class, if only in one that is hidden from the other gates. */
#define KT_GATE_EVERY_TASK	U8_MAX

/* For work that may run on any CPU that is not isolated. */
extern struct workqueue_struct *kt_workqueue;

/* These four do not need kt_lock. */
int kt_gates_init(void);
void kt_gates_exit(void);
int kt_gates_add(struct kt_session *session);
void kt_gates_remove(struct kt_session *session);

/* Sets the gates of every CPU in use from the session's state. */
void kt_gates_update(struct kt_session *session);
/* Opens or shuts this CPU's gate, as it comes up or goes down. Interrupts are off. */
void kt_gate_set_online(struct kt_session *session, bool online);
/* Shuts the gates after ->on was cleared, in any context and without waiting. */
void kt_gates_shut(struct kt_session *session);

/* Waits until every trace path that had entered the session has left it. */
static inline void kt_gates_drain(const struct kt_session *session)
{
	kt_drain(&session->used_cpus);
}

/* Between these two calls, no trace path is in the session. */
void kt_gates_pause(struct kt_session *session);
void kt_gates_resume(struct kt_session *session);

/* The rest is for the trace path. */

struct kt_mute {
	struct kt_counts *plain_counts;
	u8 muted;
};

/*
 * Between these two calls, made with interrupts off, the functions that this CPU calls
 * are counted as recursions and not recorded. Those of an NMI are still recorded.
 */
void kt_gate_mute(struct kt_cpu *cpu, struct kt_mute *saved);
void kt_gate_unmute(struct kt_cpu *cpu, const struct kt_mute *saved);

/* Whether @cpu records what the current task does. */
static __always_inline bool kt_gate_admits(struct kt_cpu *cpu)
{
	u8 muted;

	if (!(READ_ONCE(cpu->gate) & cpu->classes[current->tgid]))
		return false;
	muted = READ_ONCE(cpu->muted);
	if (likely(!muted) || muted != interrupt_context_level() + 1)
		return true;
	kt_local_inc(&cpu->stats.recursions);
	return false;
}

static __always_inline bool kt_gate_sees_every_task(const struct kt_cpu *cpu)
{
	return READ_ONCE(cpu->hook_gate) == KT_GATE_EVERY_TASK;
}

#endif
