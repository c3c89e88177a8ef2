/* SPDX-License-Identifier: GPL-2.0-only */
/* The per-CPU gates through which the trace path reaches a session. */
#ifndef KT_GATE_H
#define KT_GATE_H

#include <linux/types.h>

struct kt_session;

/* For work that may run on any CPU that is not isolated. */
extern struct workqueue_struct *kt_workqueue;

/* These four are called without kt_lock. */
int kt_gates_init(void);
void kt_gates_exit(void);
int kt_gates_add(struct kt_session *session);
void kt_gates_remove(struct kt_session *session);

/* Sets every CPU's gates from the session's state. */
void kt_gates_update(struct kt_session *session);

/* Opens or shuts this CPU's gate, as it comes up or goes down. Interrupts are off. */
void kt_gate_set_online(struct kt_session *session, bool online);

/* Waits until every trace path that had begun in @session has ended. */
void kt_gates_drain(const struct kt_session *session);
/* The same on every CPU, chosen or not, for code that ran there before it met a gate. */
void kt_gates_drain_all(void);

/* Between these, no trace path is in the session. */
void kt_gates_pause(struct kt_session *session);
void kt_gates_resume(struct kt_session *session);

/* Shuts the gates after ->on was cleared, without waiting. Any context. */
void kt_gates_slam(struct kt_session *session);

struct kt_mute {
	u8 plain_gate, muted;
};

/*
 * Between these, with interrupts off, the main session counts what this CPU
 * calls as recursions. An NMI meanwhile is still recorded.
 */
void kt_gates_mute(struct kt_mute *saved);
void kt_gates_unmute(const struct kt_mute *saved);

#endif
