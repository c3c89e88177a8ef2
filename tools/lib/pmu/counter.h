/* SPDX-License-Identifier: GPL-2.0-only */
/* From the kernel's readings of a task's counters to the count of one event. */
#ifndef KT_PMU_COUNTER_H
#define KT_PMU_COUNTER_H

#include "lib/base/util.h"

/* A read() with PERF_FORMAT_TOTAL_TIME_ENABLED and _RUNNING, or the difference of two. */
struct kt_counter_reading {
	u64 value, enabled_ns, running_ns;
};

/* Why a count is not exact. */
#define KT_COUNT_SCALED		(1 << 0)	/* it had a counter for only part of the time */
#define KT_COUNT_PARTIAL	(1 << 1)	/* the task also ran on cores without the event */
#define KT_COUNT_NONE		(1 << 2)	/* it never had a counter, so it is unknown */

/*
 * Adds up @nr readings, one for each kind of core that has the event. The task
 * spent @elsewhere_ns on the kinds that lack it. Returns KT_COUNT_* flags.
 */
u32 kt_counter_total(const struct kt_counter_reading *readings, u32 nr, u64 elsewhere_ns,
		     u64 *count);

#endif
