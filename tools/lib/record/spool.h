/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The memory between a drain's readers and its file, and the thread that empties it. That
 * thread compresses and writes when a CPU is idle, or after the run. It takes time from the
 * workload only once the spool is half full, or something has waited in it for two seconds.
 */
#ifndef KT_RECORD_SPOOL_H
#define KT_RECORD_SPOOL_H

#include "lib/file/chain.h"
#include "lib/file/file.h"

struct kt_spool;

struct kt_spool_stats {
	u64 size, held;			/* in bytes */
	u64 waits;			/* times that there was no room */
	u64 records, record_bytes;	/* written so far */
	u64 written_bytes;		/* the same, with the metadata */
	u64 spare_ns, hurried_ns;	/* the thread's CPU time, by its rank */
};

/* With @populate, the kernel provides the memory now and not while the workload runs. */
int kt_spool_new(size_t bytes, bool populate, struct kt_spool **spool);
void kt_spool_free(struct kt_spool *spool);

/* From here to kt_spool_stop(), all that @writer is given goes through @spool. */
int kt_spool_start(struct kt_spool *spool, struct kt_writer *writer);
/* Writes what is left. Returns the first error that writing met, as the next two do. */
int kt_spool_stop(struct kt_spool *spool);

/* Waits for room if it must. The @ticket is for kt_spool_wrote(). */
int kt_spool_put(struct kt_spool *spool, const struct kt_streams *streams, u64 *ticket);
/* Call this a few times a second. */
int kt_spool_tick(struct kt_spool *spool);
bool kt_spool_wrote(const struct kt_spool *spool, u64 ticket);
bool kt_spool_is_full(const struct kt_spool *spool);
struct kt_spool_stats kt_spool_stats(struct kt_spool *spool);

#endif
