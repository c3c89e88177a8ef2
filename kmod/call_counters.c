// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters belong to CPUs, so a call adds up the stretches that its task spends
 * on each. The kernel keeps a stack of every task's diverted calls; a task switch
 * walks those of its two tasks, which nothing else can be changing just then.
 */
#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "call_counters.h"
#include "counters.h"
#include "probe_trace.h"
#include "tracepoints.h"

#ifdef CONFIG_KRETPROBE_ON_RETHOOK

/* Tells kretprobes from fprobes, which share the stack. The kernel does not export it. */
static void *kretprobe_hook;

void kt_call_counts_learn(struct kretprobe_instance *instance)
{
	if (unlikely(!READ_ONCE(kretprobe_hook)))
		WRITE_ONCE(kretprobe_hook, rcu_access_pointer(instance->node.rethook->handler));
}

#define newest_call(task)	((task)->rethooks.first)

/* NULL unless it is a kretprobe's, and that is still registered. */
static __always_inline struct kretprobe_instance *instance_of(struct llist_node *link)
{
	struct rethook_node *node = container_of(link, struct rethook_node, llist);
	void *hook = rcu_access_pointer(node->rethook->handler);

	if (!hook || hook != READ_ONCE(kretprobe_hook))
		return NULL;
	return container_of(node, struct kretprobe_instance, node);
}

#else

void kt_call_counts_learn(struct kretprobe_instance *instance)
{
}

#define newest_call(task)	((task)->kretprobe_instances.first)
#define instance_of(link)	container_of(link, struct kretprobe_instance, llist)

#endif
NOKPROBE_SYMBOL(kt_call_counts_learn);

/* A stretch begins or ends. One that ends unbegun has missed a switch. */
static __always_inline void account(struct kt_call_counts *counts, u32 info, const u64 *values,
				    bool begins)
{
	u32 i;

	if (KT_ITEM_LAYOUT(info) != KT_ITEM_LAYOUT(counts->info) || counts->running == begins) {
		counts->info = KT_ITEM_LAYOUT(counts->info) << 8;
		return;
	}
	counts->info &= info;
	counts->running = begins;
	for (i = 0; i < counts->count; i++)
		counts->value[i] += begins ? -values[i] : values[i];
}

void kt_call_counts_begin(struct kt_call_counts *counts, const struct kt_item *reading)
{
	counts->count = 0;
	if (!reading)
		return;
	*counts = (struct kt_call_counts){ .info = reading->info, .count = reading->count };
	account(counts, reading->info, reading->value, true);
}
NOKPROBE_SYMBOL(kt_call_counts_begin);

void kt_call_counts_end(struct kt_call_counts *counts, const struct kt_item *reading,
			struct kt_item *item)
{
	u32 i;

	if (reading)
		account(counts, reading->info, reading->value, false);
	item->size = kt_call_counts_bytes(counts);
	item->type = KT_ITEM_CALL_COUNTERS;
	item->count = counts->count;
	item->info = reading ? counts->info : KT_ITEM_LAYOUT(counts->info) << 8;
	for (i = 0; i < counts->count; i++)
		item->value[i] = KT_ITEM_VALID(item->info, i) ? counts->value[i] : 0;
}
NOKPROBE_SYMBOL(kt_call_counts_end);

static __always_inline void account_task(struct task_struct *task, u32 info, const u64 *values,
					 bool begins)
{
	struct llist_node *link;

	for (link = newest_call(task); link; link = link->next) {
		struct kretprobe_instance *instance = instance_of(link);
		struct kretprobe *rp = instance ? get_kretprobe(instance) : NULL;
		struct kt_call *call;

		if (!rp || rp->handler != kt_probe_returned)
			continue;
		call = (struct kt_call *)instance->data;
		if (call->counts.count)
			account(&call->counts, info, values, begins);
	}
}

static void switched(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state)
{
	const struct kt_counters *counters = READ_ONCE(kt_main.counters);
	u64 values[KT_MAX_COUNTERS];
	u32 info;

	if (!counters || (!newest_call(prev) && !newest_call(next)))
		return;
	info = kt_counters_read(counters, values);
	account_task(prev, info, values, false);
	account_task(next, info, values, true);
}
NOKPROBE_SYMBOL(switched);

int kt_call_counts_follow(void)
{
	return kt_tracepoint_register(sched_switch, switched, NULL);
}

void kt_call_counts_unfollow(void)
{
	kt_tracepoint_unregister(sched_switch, switched, NULL);
}
