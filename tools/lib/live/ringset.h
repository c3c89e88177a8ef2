/* SPDX-License-Identifier: GPL-2.0-only */
/* A source made of rings that stand still in memory: halted, copied or out of a crash dump. */
#ifndef KT_LIVE_RINGSET_H
#define KT_LIVE_RINGSET_H

#include "lib/trace/source.h"

/* An empty source. The caller fills its ->trace, and ends it with kt_source_close(). */
struct kt_source *kt_ringset_new(void);

/*
 * Adds the finished records that the ring at @map holds now. @map comes from
 * mmap() and is the source's from here on, also on failure.
 */
int kt_ringset_add(struct kt_source *source, void *map, size_t bytes);

/* The same for a ring that is being written: adds a copy, and leaves @map to the caller. */
int kt_ringset_add_copy(struct kt_source *source, const void *map, size_t bytes);

/*
 * After the last ring. Makes the record counts in ->trace.cpus those of the
 * rings as they were added, and the source ready to read.
 */
int kt_ringset_finish(struct kt_source *source);

#endif
