/* SPDX-License-Identifier: GPL-2.0-only */
/* Merges a source's CPUs into one timeline, in bounded memory. Each CPU keeps its own order. */
#ifndef KT_ROWS_MERGE_H
#define KT_ROWS_MERGE_H

#include "lib/rows/row.h"
#include "lib/trace/source.h"

struct kt_merge *kt_merge_new(struct kt_source *source);
void kt_merge_free(struct kt_merge *merge);

/*
 * Puts the next event and its position in @row, which must be zeroed before
 * its first use. Returns 1, or 0 at the end, or an error. The event is valid
 * until the next call.
 */
int kt_merge_next(struct kt_merge *merge, struct kt_row *row);

/* Whether records of @cpu may be missing just after the latest that was given out. */
bool kt_merge_may_be_in_gap(const struct kt_merge *merge, u32 cpu);

#endif
