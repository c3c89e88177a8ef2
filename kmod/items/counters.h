/* SPDX-License-Identifier: GPL-2.0-only */
/* Perf counters that are read into every record. They run only while points are installed. */
#ifndef KT_COUNTERS_H
#define KT_COUNTERS_H

#include <linux/cpumask.h>
#include <linux/percpu.h>

#include "core/record.h"

enum kt_counter_method {
	KT_COUNTER_LOAD,	/* a software event's count is always current */
	KT_COUNTER_CORE,	/* kt_pmu_read() */
	KT_COUNTER_CALL,	/* the clocks and the MSRs: pmu->read() */
};

struct kt_counter {
	struct perf_event *event;	/* NULL if this CPU cannot count it */
	u64 base;			/* counted before the CPU was last offline or unchosen */
	enum kt_counter_method method;
};

/* Each set has a layout of its own, because readings of two sets cannot be compared. */
struct kt_counters {
	u32 count;
	u32 layout_id;
	u64 pmu_mask;
	struct kt_counter __percpu *cpus;	/* @count for each */
	struct kt_layout *layout;
	struct kt_task_counts_table *tasks;	/* see call_counters.c */
};

static __always_inline u32 kt_counters_bytes(const struct kt_counters *counters)
{
	return counters ? KT_ITEM_BYTES(counters->count) : 0;
}

/* Fills @values and returns an item's info. It runs in any context, with interrupts off. */
u32 kt_counters_read(const struct kt_counters *counters, u64 *values);

/* Returns the end of the item. */
static __always_inline void *kt_counters_fill(struct kt_item *item,
					      const struct kt_counters *counters)
{
	u32 count = counters->count;

	*(u32 *)item = KT_RECORD_HEAD(KT_ITEM_COUNTERS, KT_ITEM_BYTES(count), count);
	item->info = kt_counters_read(counters, item->value);
	return item->value + count;
}

/*
 * Checks @config's counters by making them on @cpus, and sets ->culprit on failure.
 * While another set holds the hardware they must be @disabled, which cannot show
 * whether there is room for them.
 */
int kt_counters_check(struct kt_config *config, const struct cpumask *cpus, bool disabled);

/* Starts checked counters on @cpus, or returns an ERR_PTR. */
struct kt_counters *kt_counters_new(const struct kt_perf_event *wanted, u32 count,
				    const struct cpumask *cpus, u32 *culprit);
void kt_counters_free(struct kt_counters *counters);

/* Counts on exactly those of @cpus that are online now. */
void kt_counters_set_cpus(struct kt_counters *counters, const struct cpumask *cpus);
/* Whether @cpu lacks one of the counters, or has lost one. */
bool kt_counters_missing(const struct kt_counters *counters, unsigned int cpu);

#endif
