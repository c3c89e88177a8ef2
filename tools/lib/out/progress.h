/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on stderr that rewrites itself, if that is a terminal and the work is long. */
#ifndef KT_OUT_PROGRESS_H
#define KT_OUT_PROGRESS_H

#include "lib/base/util.h"

/* A zeroed one shows nothing. */
struct kt_progress {
	u64 due_ns;
	bool shown;
};

/* The first line is due after a second, so quick work shows none. */
void kt_progress_start(struct kt_progress *progress);
/* Whether it is time for a new line. */
bool kt_progress_due(const struct kt_progress *progress);
/* Does nothing unless a line is due. */
__printf(2, 3) void kt_progress_show(struct kt_progress *progress, const char *fmt, ...);
/* Erases the line. Call this before other output, and at the end. */
void kt_progress_clear(struct kt_progress *progress);

#endif
