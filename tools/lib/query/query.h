/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives views their rows. A source's events are merged into one timeline, paired and
 * counted, and then limited by the window, the filters and --last, in that order.
 */
#ifndef KT_QUERY_QUERY_H
#define KT_QUERY_QUERY_H

#include "lib/query/filter.h"
#include "lib/rows/window.h"
#include "lib/trace/source.h"

/* Which rows are wanted; all of them if it is zeroed. One query may serve several sources. */
struct kt_query {
	KT_VEC(struct kt_filter *) filters;
	struct kt_edge from, to;
	u64 last;		/* keep this many of the final rows; 0 keeps all */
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
	struct kt_pairing *pairing;
	struct kt_intervals *intervals;	/* NULL until the first switch or wake-up */

	/* Private. */
	struct kt_source *source;
	struct kt_watch *watch;
	struct kt_merge *merge;
	struct kt_counters *counters;
	struct kt_lock_waits *lock_waits;	/* NULL until the first wait for a lock */
	KT_VEC(struct kt_matcher *) matchers;
	struct kt_rows_cpu {
		u64 next_seq;
		u64 lost;	/* events lost since the CPU's last row */
	} *cpus;
	u64 skip;		/* rows still to pass over for @query->last */
	bool spin_bound, tracking;
	bool narrows, counted, ended, cut_short;
	bool past_window;	/* @row is the first after it, and has not been given */
	bool found_end, whole;	/* for the unfinished intervals, as is the next */
	u64 last_time;
	char damage[sizeof_field(struct kt_source, damage)];
	struct kt_row row;
};

/*
 * Takes ownership of @source, even on failure. For --last, a pipe is first saved to a
 * temporary file.
 */
int kt_rows_open(struct kt_source *source, const struct kt_query *query, struct kt_rows **rows);
void kt_rows_close(struct kt_rows *rows);

/* Returns 1 and a row that is valid until the next call, 0 at the end, or an error. */
int kt_rows_next(struct kt_rows *rows, const struct kt_row **row);
/*
 * After the last row, gives a made-up switch for each task whose interval was not over. Those
 * pass the filters, and views cut their intervals down to the window. Returns as above.
 */
int kt_rows_next_unfinished(struct kt_rows *rows, const struct kt_row **row);
/* Makes the totals final, which for a pipe means reading it to the end and giving no more rows. */
int kt_rows_read_totals(struct kt_rows *rows);

/* After the last row: the records that @cpu lost since its own last row. */
u64 kt_rows_lost_after(const struct kt_rows *rows, u32 cpu);
/* Why some records could not be read, or NULL. */
const char *kt_rows_damage(const struct kt_rows *rows);
/*
 * Returns the outcome of a report that ended with @err. A damaged source turns success
 * into failure, and is mentioned in errors that it may have caused.
 */
int kt_rows_outcome(const struct kt_rows *rows, int err);

/* Call this if the view writes to @out while it reads rows. See kt_watch_output(). */
void kt_rows_stream_to(struct kt_rows *rows, struct kt_out *out);

#endif
