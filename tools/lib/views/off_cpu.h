/* SPDX-License-Identifier: GPL-2.0-only */
/* What the views of switches share: reading every interval, and saying what is not known. */
#ifndef KT_VIEWS_OFF_CPU_H
#define KT_VIEWS_OFF_CPU_H

#include "lib/out/number.h"
#include "lib/rows/sched_names.h"
#include "lib/views/view.h"

/* Zero it to start. */
struct interval_totals {
	u64 count;
	u64 unknown_ns;
	u64 missing_wakeups;
	u64 unfinished_sleeps;
};

/* Counts the interval of @row, and gives the part in the window. False if there is none. */
bool intervals_take(struct interval_totals *totals, const struct kt_rows *rows,
		    const struct kt_row *row, struct kt_interval *interval);

/* As kt_rows_next(), for the rows that have an interval, and then for the unfinished ones. */
int intervals_next(struct interval_totals *totals, struct kt_rows *rows, const struct kt_row **row,
		   struct kt_interval *interval);

/* After the last row: fails if the trace has no switches, which @option needs. */
int need_sched(const struct kt_report *report, const char *option);
void intervals_explain(const struct interval_totals *totals, struct kt_report *report);

/* A time, in units that suit it if the report is text. It lasts until the block ends. */
#define time_cell(report, ns) \
	((report)->table_format == KT_TABLE_TEXT ? kt_cell_text(kt_human_ns(ns)) : kt_cell_uint(ns))

#endif
