/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chunks of records that have been read but not decoded, earliest first. A
 * writer may get far ahead on one CPU; waiting here for the others takes a
 * small part of the memory that it would take in the merge.
 */
#ifndef KT_FILE_BACKLOG_H
#define KT_FILE_BACKLOG_H

#include "lib/base/heap.h"
#include "lib/file/input.h"

/* Zero it to start. */
struct kt_backlog {
	struct kt_heap heap;	/* keyed by time, and ranked by offset */
	size_t bytes;
	struct {
		u64 next_seq, time;
	} cpus[KT_MAX_CPUS];
};

/* Takes over @chunk, just read from @input. False if it is malformed or out of sequence. */
bool kt_backlog_add(struct kt_backlog *backlog, struct kt_input *input, struct kt_chunk *chunk);
/* The earliest chunk, from malloc(), and its offset. NULL if the file has lost it since. */
struct kt_chunk *kt_backlog_take(struct kt_backlog *backlog, struct kt_input *input, u64 *offset);
bool kt_backlog_full(const struct kt_backlog *backlog);
void kt_backlog_clear(struct kt_backlog *backlog);

/* No record in the backlog is earlier. */
static inline u64 kt_backlog_time(const struct kt_backlog *backlog)
{
	return backlog->heap.n ? backlog->heap.at[0].key : ~0ULL;
}

#endif
