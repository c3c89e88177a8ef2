/* SPDX-License-Identifier: GPL-2.0-only */
/* The output. Rows wait for rows_flush(), so that no thread is held while they are written. */
#ifndef CPUTRACK_ROWS_H
#define CPUTRACK_ROWS_H

#include "counters.h"

struct row {
	pid_t pid;
	u32 lwp;
	const char *event;
};

/* A file keeps its contents until rows_begin(), which starts the clock and writes the heading. */
int rows_open(void);
void rows_begin(void);
int rows_flush(void);
/* 0 before rows_begin(). */
u64 rows_start_ns(void);

void row_counts(struct row row, u32 set, const struct kt_counter_reading *readings);
/* A row for each set that has had a turn. */
void row_totals(struct row row, const struct totals *totals);
void row_comment(struct row row, const char *comment);

#endif
