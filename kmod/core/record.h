/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields that every record has. All of this is for the trace path. */
#ifndef KT_CORE_RECORD_H
#define KT_CORE_RECORD_H

#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/trace_recursion.h>

#include <ktracer.h>

static_assert(KT_COMM_LEN == TASK_COMM_LEN);

/* Returns the value for kt_record.context. PREEMPT_RT keeps the softirq bits in the task. */
static __always_inline u32 kt_context(void)
{
	return preempt_count() | (IS_ENABLED(CONFIG_PREEMPT_RT) ? softirq_count() : 0);
}

/*
 * Returns the context of the function that ftrace called us from, given that we have
 * turned preemption off once. When several tracers share a function, ftrace's loop
 * over them holds preemption off too.
 */
static __always_inline u32 kt_hooked_context(void)
{
	unsigned long in_loops = current->trace_recursion >> TRACE_LIST_START;
	u32 context = kt_context() - PREEMPT_DISABLE_OFFSET;

	if (unlikely(in_loops) && in_loops & BIT(trace_get_context_bit()) && context & PREEMPT_MASK)
		context--;
	return context;
}

/* The size, type and flags that a record starts with, as one word. An item's count is as flags. */
#define KT_RECORD_HEAD(type, size, flags)	((size) | (type) << 16 | (flags) << 24)
#define KT_ITEM_BYTES(count)			(sizeof(struct kt_item) + (count) * sizeof(u64))

/* Where a record was made. */
struct kt_place {
	unsigned long ip, caller, sp;
	u32 context, psr;
};

static __always_inline void kt_record_set_place(struct kt_record *rec, const struct kt_place *place)
{
	rec->context = place->context;
	rec->psr = place->psr;
	rec->ip = place->ip;
	rec->caller = place->caller;
	rec->sp = place->sp;
}

/* The two ids are neighbours in a record, and usually in a task, so they move as one word. */
#define KT_IDS_ADJOIN	(offsetof(struct task_struct, tgid) == offsetofend(struct task_struct, pid))

static __always_inline void kt_record_set_task(struct kt_record *rec,
					       const struct task_struct *task)
{
	if (KT_IDS_ADJOIN) {
		__builtin_memcpy(&rec->tid, (void *)task + offsetof(struct task_struct, pid), 8);
	} else {
		rec->tid = task->pid;
		rec->pid = task->tgid;
	}
	__builtin_memcpy(rec->comm, task->comm, KT_COMM_LEN);
}

#endif
