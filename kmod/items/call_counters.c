// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters belong to CPUs. For each task that has a call in progress, we add up how far
 * the readings have moved between each switch out and the next switch in. A reading less
 * that sum advances only while the task runs, on whichever CPU.
 */
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/mm_types.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>

#include "core/tracepoints.h"
#include "items/call_counters.h"

/* The calls of a task that finds its bucket full have unknown counts. */
#define BUCKET_BITS	11
#define WAYS		8

/* Only the CPU that runs or switches the task touches this. */
struct task_counts {
	u64 calls;			/* in progress, or whose return went unrecorded */
	u64 switches;			/* odd while the task is switched out */
	u64 away[KT_MAX_COUNTERS];
	u64 last_gap[KT_MAX_COUNTERS];	/* the latest switch at which it could not be read */
};

struct kt_task_counts_table {
	struct task_struct *tasks[WAYS << BUCKET_BITS];
	struct task_counts counts[WAYS << BUCKET_BITS];
	bool used;
};

/* Returns the place in @task's bucket that holds @key, or -1. */
static __always_inline int find(const struct kt_task_counts_table *table,
				const struct task_struct *task, const struct task_struct *key)
{
	int i, first = hash_ptr(task, BUCKET_BITS) * WAYS;

	for (i = first; i < first + WAYS; i++)
		if (READ_ONCE(table->tasks[i]) == key)
			return i;
	return -1;
}

static __always_inline struct task_counts *find_or_add(struct kt_task_counts_table *table)
{
	int i = find(table, current, current);

	if (i >= 0)
		return &table->counts[i];
	do {
		i = find(table, current, NULL);
		if (i < 0)
			return NULL;
	} while (cmpxchg(&table->tasks[i], NULL, current));
	if (!READ_ONCE(table->used))
		WRITE_ONCE(table->used, true);
	table->counts[i] = (struct task_counts){};
	return &table->counts[i];
}

static __always_inline void forget(struct kt_task_counts_table *table, int i)
{
	/* Our use of the place before the next task's. Partner: the cmpxchg() above. */
	smp_store_release(&table->tasks[i], NULL);
}

/* Calls in an NMI leave the table alone, and others change it with interrupts off. */
static const struct task_counts never_switched;

void kt_call_counts_begin(struct kt_call_counts *call, const struct kt_counters *counters,
			  const struct kt_item *reading, bool in_nmi)
{
	const struct task_counts *task = &never_switched;
	unsigned long irqs;

	raw_local_irq_save(irqs);
	if (!in_nmi) {
		struct task_counts *own = find_or_add(counters->tasks);

		if (own)
			own->calls++;
		task = own;
	}
	call->count = counters->count;
	call->in_nmi = in_nmi;
	call->info = task ? reading->info : counters->layout_id << 8;
	call->switches = task ? task->switches : 0;
	for (u32 i = 0; task && i < call->count; i++)
		call->value[i] = reading->value[i] - task->away[i];
	raw_local_irq_restore(irqs);
}
NOKPROBE_SYMBOL(kt_call_counts_begin);

void kt_call_counts_end(const struct kt_call_counts *call, const struct kt_counters *counters,
			const struct kt_item *reading, struct kt_item *item)
{
	bool same = counters && counters->layout_id == KT_ITEM_LAYOUT(call->info);
	const struct task_counts *task = same && call->in_nmi ? &never_switched : NULL;
	unsigned long irqs;
	int at;
	u32 i;

	raw_local_irq_save(irqs);
	at = same && !call->in_nmi ? find(counters->tasks, current, current) : -1;
	if (at >= 0)
		task = &counters->tasks->counts[at];
	item->size = kt_call_counts_bytes(call);
	item->type = KT_ITEM_CALL_COUNTERS;
	item->count = call->count;
	item->info = KT_ITEM_LAYOUT(call->info) << 8;
	for (i = 0; i < call->count; i++) {
		bool valid = task && KT_ITEM_VALID(call->info & reading->info, i) &&
			     task->last_gap[i] <= call->switches &&
			     !((task->switches - call->switches) & 1);

		item->info |= valid << i;
		item->value[i] = valid ? reading->value[i] - task->away[i] - call->value[i] : 0;
	}
	if (at >= 0 && !--counters->tasks->counts[at].calls)
		forget(counters->tasks, at);
	raw_local_irq_restore(irqs);
}
NOKPROBE_SYMBOL(kt_call_counts_end);

static __always_inline void account(struct task_counts *task, u32 count, u32 info,
				    const u64 *values, bool out)
{
	u32 i;

	/* A task that was added in the middle of a switch has missed half of it. */
	if ((task->switches & 1) == out) {
		task->switches++;
		info = 0;
	}
	task->switches++;
	for (i = 0; i < count; i++) {
		task->away[i] += out ? -values[i] : values[i];
		if (!KT_ITEM_VALID(info, i))
			task->last_gap[i] = task->switches;
	}
}

static void switched(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state)
{
	const struct kt_counters *counters = data;
	struct kt_task_counts_table *table = counters->tasks;
	u64 values[KT_MAX_COUNTERS];
	int out, in;
	u32 info;

	if (!READ_ONCE(table->used))
		return;
	out = find(table, prev, prev);
	in = find(table, next, next);
	if (out < 0 && in < 0)
		return;
	info = kt_counters_read(counters, values);
	if (out >= 0 && prev_state == TASK_DEAD)
		forget(table, out);
	else if (out >= 0)
		account(&table->counts[out], counters->count, info, values, true);
	if (in >= 0)
		account(&table->counts[in], counters->count, info, values, false);
}
NOKPROBE_SYMBOL(switched);

int kt_call_counts_follow(struct kt_counters *counters)
{
	int err;

	counters->tasks = vzalloc(sizeof(*counters->tasks));
	if (!counters->tasks)
		return -ENOMEM;
	err = kt_tracepoint_register(sched_switch, switched, counters);
	if (err)
		vfree(counters->tasks);
	return err;
}

void kt_call_counts_unfollow(struct kt_counters *counters)
{
	kt_tracepoint_unregister(sched_switch, switched, counters);
	vfree(counters->tasks);
}
