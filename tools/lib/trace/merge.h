/* SPDX-License-Identifier: GPL-2.0-only */
/* One timeline from a source's CPUs, in bounded memory. Each CPU's own order always holds. */
#ifndef KT_TRACE_MERGE_H
#define KT_TRACE_MERGE_H

#include "lib/trace/source.h"

/* Valid until the next call of kt_merge_next(). */
struct kt_event {
	const struct kt_record *rec;
	u64 seq;		/* in its CPU's stream */
	u64 zseq;		/* in the timeline */
	u64 lost_before;	/* records of this CPU missing just before it */
	u64 prev_time;		/* of this CPU's previous record; 0 if none or lost */
	u32 cpu;
};

struct kt_merge *kt_merge_new(struct kt_source *source);
void kt_merge_free(struct kt_merge *merge);

/* 1 and an event, 0 at the end, or an error. */
int kt_merge_next(struct kt_merge *merge, struct kt_event *event);

#endif
