/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chunks of records that have been read but not yet decoded, earliest first. One CPU's
 * chunks may come long before the others'. They wait here, still compressed, which takes
 * far less memory than waiting in the merge.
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

/*
 * Takes ownership of @chunk, which was just read from @input. Returns false if it is
 * malformed or out of sequence.
 */
bool kt_backlog_add(struct kt_backlog *backlog, struct kt_input *input, struct kt_chunk *chunk);
/*
 * Returns the earliest chunk, which the caller frees, and its offset. Returns NULL if the
 * chunk had to be read again and the file has changed.
 */
struct kt_chunk *kt_backlog_take(struct kt_backlog *backlog, struct kt_input *input, u64 *offset);
bool kt_backlog_full(const struct kt_backlog *backlog);
void kt_backlog_clear(struct kt_backlog *backlog);

/* No record in the backlog is earlier. */
static inline u64 kt_backlog_time(const struct kt_backlog *backlog)
{
	return backlog->heap.n ? backlog->heap.at[0].key : ~0ULL;
}

#endif
