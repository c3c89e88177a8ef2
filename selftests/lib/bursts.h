/* SPDX-License-Identifier: GPL-2.0-only */
/* Checking every record of kttest's "burst id=CPU", made on that CPU, as a source gives them. */
#ifndef KT_SELFTESTS_BURSTS_H
#define KT_SELFTESTS_BURSTS_H

#include "lib/trace/source.h"

#define BURSTS_MAX_CPUS	8

struct bursts {
	u64 records[BURSTS_MAX_CPUS];
	u64 all;
	u64 gaps;	/* records missing before others, by sequence number */
	u64 wrong;	/* not the call that its CPU and sequence number stand for */
	u64 late;	/* earlier than a watermark that came before it */
	u64 most_held;	/* the most bytes that came while the watermark stood still */
};

/* Reads @source to its end. Each CPU's calls must count from 0. Aborts on an error. */
void bursts_read(struct kt_source *source, struct bursts *seen);

#endif
