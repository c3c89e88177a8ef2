/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a timeline between two times or markers, both included. */
#ifndef KT_ROWS_WINDOW_H
#define KT_ROWS_WINDOW_H

#include "lib/rows/row.h"

enum kt_edge_kind {
	KT_EDGE_OPEN,
	KT_EDGE_ABSOLUTE,	/* as AbsSec */
	KT_EDGE_OFFSET,		/* from the first record */
	KT_EDGE_MARK,
};

struct kt_edge {
	enum kt_edge_kind kind;
	u64 ns;
	const char *text;	/* as given, and still the caller's */
	const char *mark;
};

/* Reads DURATION, +DURATION or mark:TEXT. Any other text also names a marker. */
int kt_edge_parse(struct kt_edge *edge, const char *text);

/* Set @from and @to, and zero the rest. */
struct kt_window {
	struct kt_edge from, to;
	u64 first_ns;		/* of the trace's first record */
	u64 from_mark_ns, to_mark_ns;
	bool started, opened, closed;
};

enum kt_window_side {
	KT_WINDOW_BEFORE,
	KT_WINDOW_INSIDE,
	KT_WINDOW_AFTER,	/* and so are all later records */
};

/* Says where @row lies. It must be called for every row, in the timeline's order. */
enum kt_window_side kt_window_place(struct kt_window *window, const struct kt_trace *trace,
				    const struct kt_row *row);
/* After the last record: ENOENT if a marker never came. */
int kt_window_check(const struct kt_window *window);
/* Cuts a stretch of time down to the window, as far as the rows so far have shown that. */
void kt_window_clip(const struct kt_window *window, u64 *start_ns, u64 *end_ns);
/* After the last row, returns how much of the window lies between @start_ns and @end_ns. */
u64 kt_window_length_ns(const struct kt_window *window, u64 start_ns, u64 end_ns);

#endif
