/* SPDX-License-Identifier: GPL-2.0-only */
/* Boiling a source down to a few numbers, to compare it with another. */
#ifndef KT_SELFTESTS_DIGEST_H
#define KT_SELFTESTS_DIGEST_H

#include "lib/trace/source.h"

struct digest {
	int err;
	u64 records, lost;
	u64 backwards;		/* events earlier than the one before */
	u64 timeline;		/* a hash of every event, in order */
	u64 metadata;		/* a hash of the trace, after the last event */
	bool final_at_open, final;
	char damage[256];
};

u64 digest_trace(const struct kt_trace *trace);
/* Merges the rest of @source. */
struct digest digest_source(struct kt_source *source);
struct digest digest_file(const char *path);
/* The same bytes, through a pipe. */
struct digest digest_pipe(const char *path);

#endif
