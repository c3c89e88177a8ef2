/* SPDX-License-Identifier: GPL-2.0-only */
/* A source of events: the live rings, a trace file or a crash dump. */
#ifndef KT_TRACE_SOURCE_H
#define KT_TRACE_SOURCE_H

#include <stdio.h>

#include "lib/trace/batch.h"
#include "lib/trace/trace.h"

struct kt_source;

struct kt_source_ops {
	/*
	 * Returns 1 and a batch, which the caller frees; 0 at the end; or an error. Each
	 * CPU's batches come in order, and ->trace already has the metadata that they
	 * need.
	 */
	int (*next)(struct kt_source *source, struct kt_batch **batch);
	/* Back to the first batch. NULL for a pipe. */
	int (*rewind)(struct kt_source *source);
	void (*close)(struct kt_source *source);
};

struct kt_source {
	const struct kt_source_ops *ops;
	struct kt_trace trace;
	u64 watermark;		/* batches still to come hold no earlier time */
	u64 done, total;	/* progress, in any unit; @total is 0 if unknown */
	/*
	 * Empty, or why some records could not be read. The rest still come;
	 * the command prints this as a warning and exits with status 1.
	 */
	char damage[256];
};

/* Sets ->damage, unless it already holds an earlier cause. */
#define kt_source_damage(source, ...) ({ \
	struct kt_source *source_ = (source); \
	if (!source_->damage[0]) \
		snprintf(source_->damage, sizeof(source_->damage), __VA_ARGS__); \
})

/* CPUs' clocks may differ a little, so a watermark may be this many cycles (1 ms) too high. */
static inline u64 kt_source_slack(const struct kt_source *source)
{
	return source->trace.info.clock_hz / 1000;
}

static inline void kt_source_close(struct kt_source *source)
{
	if (source)
		source->ops->close(source);
}

#endif
