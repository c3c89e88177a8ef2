/* SPDX-License-Identifier: GPL-2.0-only */
/* What views read: a source, merged, tracked, windowed and filtered, in that order. */
#ifndef KT_QUERY_QUERY_H
#define KT_QUERY_QUERY_H

#include "lib/query/filter.h"
#include "lib/rows/window.h"
#include "lib/trace/source.h"

/* Zeroed, it asks for every record. One query may serve several sources. */
struct kt_query {
	KT_VEC(struct kt_filter *) filters;
	struct kt_when from, to;
	u64 last;		/* of the rows that all the rest leaves; 0 for all */
};

int kt_query_add_filter(struct kt_query *query, const char *text);
void kt_query_free(struct kt_query *query);

/* Whether it may leave records out, so that the trace's totals do not describe its rows. */
static inline bool kt_query_narrows(const struct kt_query *query)
{
	return query->filters.n || query->from.kind || query->to.kind || query->last;
}

struct kt_rows {
	/* For views. */
	struct kt_trace *trace;
	struct kt_names names;
	const struct kt_query *query;
	u64 nr_given;		/* rows, so far */
	struct kt_window window;

	/* Private. */
	struct kt_source *source;
	struct kt_watch *watch;
	struct kt_merge *merge;
	struct kt_trackers *trackers;
	KT_VEC(struct kt_matcher *) matchers;
	struct kt_rows_cpu {
		u64 next_seq;
		u64 lost;	/* and not yet told */
	} *cpus;
	u64 skip;		/* rows still to pass over for @query->last */
	bool spin_bound, tracking;
	bool narrows, counted, ended, cut_short;
	char damage[sizeof_field(struct kt_source, damage)];
	struct kt_row row;
};

/* Takes over @source, also if it fails. For --last, a pipe is first saved to a temporary file. */
int kt_rows_open(struct kt_source *source, const struct kt_query *query, struct kt_rows **rows);
void kt_rows_close(struct kt_rows *rows);

/* 1 and a row, valid until the next call; 0 at the end; or an error. */
int kt_rows_next(struct kt_rows *rows, const struct kt_row **row);
/* Reads on, without rows, if that is what it takes to learn the final totals. */
int kt_rows_read_totals(struct kt_rows *rows);

/* After the last row: the records that @cpu lost since its own last row. */
u64 kt_rows_lost_after(const struct kt_rows *rows, u32 cpu);
/* Why some records could not be read, or NULL. */
const char *kt_rows_damage(const struct kt_rows *rows);
/* The result of a report that ended with @err. Damage fails it, or may explain why it failed. */
int kt_rows_verdict(const struct kt_rows *rows, int err);

/* For a view that writes to @out row by row: keeps that prompt, and free of progress lines. */
void kt_rows_stream_to(struct kt_rows *rows, struct kt_out *out);

#endif
