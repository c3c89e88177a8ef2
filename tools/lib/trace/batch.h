/* SPDX-License-Identifier: GPL-2.0-only */
/* Events in memory, as sources hand them over. */
#ifndef KT_TRACE_BATCH_H
#define KT_TRACE_BATCH_H

#include "lib/trace/event.h"

/*
 * One or more events of one CPU, end to end, with consecutive sequence numbers.
 * Each has passed kt_event_valid(). A batch is released with free().
 */
struct kt_batch {
	struct kt_batch *next;	/* for whoever owns it */
	u64 first_seq;
	u32 cpu;
	u32 count;
	size_t bytes;
	u64 data[];
};

static inline struct kt_batch *kt_batch_alloc(size_t room)
{
	return memset(kt_alloc(sizeof(struct kt_batch) + room), 0, sizeof(struct kt_batch));
}

#define kt_batch_first(batch)	((struct kt_event *)(batch)->data)
#define kt_batch_each(event, batch) \
	for (struct kt_event *event = kt_batch_first(batch); \
	     (char *)event < (char *)(batch)->data + (batch)->bytes; event = kt_event_next(event))

#endif
