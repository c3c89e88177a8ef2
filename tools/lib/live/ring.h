/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading one CPU's ring while its writer runs on. */
#ifndef KT_LIVE_RING_H
#define KT_LIVE_RING_H

#include "lib/trace/batch.h"

struct kt_ring_reader {
	const struct kt_ring_head *ring;
	const struct kt_info *info;	/* of the module that wrote it */
	u64 generation;
	u64 block;		/* where the next record is */
	u32 offset;		/* in that block; 0 if still to be found */
	u64 index;		/* records before this one are read or lost */
	bool caught_up;		/* at the last read, nothing was left or half written */
};

/* Starts at the oldest record that the ring, mapped at @map, keeps. @info is not copied. */
int kt_ring_reader_init(struct kt_ring_reader *reader, const struct kt_info *info,
			const void *map, size_t bytes);

/*
 * 1 and the next batch, of one block at most; 0 if there is none for now;
 * ESTALE if the ring was cleared. Overwritten records show as a gap in
 * sequence numbers. EBADMSG for a damaged block, after which the next read goes on.
 */
int kt_ring_read(struct kt_ring_reader *reader, struct kt_batch **batch);

/* Finished records in one block, end to end, with consecutive sequence numbers. */
struct kt_ring_span {
	const void *records;
	size_t room;		/* from there to the end of the block */
	u64 first_seq;
	u32 count;
	u32 cpu;
};

/*
 * For the owner of a stream, whose records stand still until it consumes them. Returns 1 and
 * the next records, in place and unchecked; 0 if there are none for now; or an error.
 */
int kt_ring_peek(struct kt_ring_reader *reader, struct kt_ring_span *span);
/* Moves past the records that have been taken from the front of that span, leaving @rest. */
void kt_ring_skip(struct kt_ring_reader *reader, const struct kt_ring_span *rest);

#endif
