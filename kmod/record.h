/* SPDX-License-Identifier: GPL-2.0-only */
/* Making records. All of this is the trace path: any context, preemption off, no kt_lock. */
#ifndef KT_RECORD_H
#define KT_RECORD_H

#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/trace_recursion.h>

#include "ring.h"
#include "session.h"

static_assert(KT_COMM_LEN == TASK_COMM_LEN);

/* For kt_record.context. PREEMPT_RT keeps the softirq bits in the task. */
static __always_inline u32 kt_context(void)
{
	return preempt_count() | (IS_ENABLED(CONFIG_PREEMPT_RT) ? softirq_count() : 0);
}

/* When several tracers share a function, ftrace's loop over them holds preemption off too. */
static __always_inline u32 kt_context_without_ftrace(u32 context)
{
	bool in_loop = current->trace_recursion & BIT(TRACE_LIST_START + trace_get_context_bit());

	return context - (in_loop && context & PREEMPT_MASK);
}

/* Whether a sampler made this call, which is then counted. See kt_gates_mute(). */
static __always_inline bool kt_gate_mutes(const struct kt_cpu *cpu)
{
	u8 muted = READ_ONCE(cpu->muted);

	if (likely(!muted) || muted != interrupt_context_level() + 1)
		return false;
	this_cpu_inc(kt_main_cpus.recursions);
	return true;
}

/* Whether @cpu records what the current task does. */
static __always_inline bool kt_gate_admits(const struct kt_cpu *cpu)
{
	return READ_ONCE(cpu->gate) & cpu->classes[current->tgid] && !kt_gate_mutes(cpu);
}

/* The two ids are neighbours here and in a task, so they move as one word. */
static __always_inline void kt_record_set_task(struct kt_record *rec,
					       const struct task_struct *task)
{
	if (offsetof(struct task_struct, tgid) == offsetofend(struct task_struct, pid)) {
		__builtin_memcpy(&rec->tid, (void *)task + offsetof(struct task_struct, pid), 8);
	} else {
		rec->tid = task->pid;
		rec->pid = task->tgid;
	}
	__builtin_memcpy(rec->comm, task->comm, KT_COMM_LEN);
}

/* A record between kt_record_open() and kt_record_close(). */
struct kt_draft {
	struct kt_claim claim;
	struct kt_item *items;	/* room for the caller's own */
	const struct kt_item *counters;	/* its KT_ITEM_COUNTERS, or NULL */
};

/*
 * Reserves a record with @item_bytes for the caller's items, and fills in its
 * size, type, flags, time and task, and the items that the settings ask for.
 * The caller sets every other field. NULL if it was dropped, and counted so.
 */
struct kt_record *kt_record_open(struct kt_cpu *cpu, struct kt_draft *draft, u8 type, u8 flags,
				 u32 item_bytes);

static __always_inline void kt_record_close(struct kt_cpu *cpu, const struct kt_draft *draft)
{
	kt_ring_commit(cpu->head, &draft->claim);
}

#endif
