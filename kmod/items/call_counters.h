/* SPDX-License-Identifier: GPL-2.0-only */
/* What a call with a return point counts while its task is on a CPU. */
#ifndef KT_CALL_COUNTERS_H
#define KT_CALL_COUNTERS_H

#include "items/counters.h"

/* What a call remembers from its entry. */
struct kt_call_counts {
	u32 info;			/* as an item's */
	u8 count;			/* 0 if there were no counters */
	bool in_nmi;			/* then no task switch can come before its return */
	u64 switches;			/* how often its task had been switched in or out */
	u64 value[KT_MAX_COUNTERS];
};

static __always_inline u32 kt_call_counts_bytes(const struct kt_call_counts *call)
{
	return call->count ? KT_ITEM_BYTES(call->count) : 0;
}

/*
 * These are for the trace path. @reading is the KT_ITEM_COUNTERS of the entry or of the
 * return. At the return, it is ignored if @counters is NULL.
 */
void kt_call_counts_begin(struct kt_call_counts *call, const struct kt_counters *counters,
			  const struct kt_item *reading, bool in_nmi);
void kt_call_counts_end(const struct kt_call_counts *call, const struct kt_counters *counters,
			const struct kt_item *reading, struct kt_item *item);

/* Task switches are followed between these two calls, which enclose all uses of @counters. */
int kt_call_counts_follow(struct kt_counters *counters);
void kt_call_counts_unfollow(struct kt_counters *counters);

#endif
