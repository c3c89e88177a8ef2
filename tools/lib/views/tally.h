/* SPDX-License-Identifier: GPL-2.0-only */
/* Hits and times by function, or by any column: what --top, --diff and the page show. */
#ifndef KT_VIEWS_TALLY_H
#define KT_VIEWS_TALLY_H

#include "lib/base/histogram.h"
#include "lib/views/view.h"

#define TALLY_CALLERS		3
#define TALLY_PAUSE_EFFECT	"if that falls in the window, rates are too low"

struct tally_counters {
	u64 sum[KT_MAX_SHOWN_COUNTERS];
	u32 known;			/* a bit for each */
};

/* What only some traces have. */
struct tally_measures {
	struct kt_histogram ns;		/* of the returns */
	struct tally_counters at_hits;	/* the deltas of entries and probes */
	struct tally_counters in_calls;	/* from entry to return */
};

struct tally_group {
	u64 key[2];
	struct kt_cell name;
	const char *module;		/* or NULL */
	struct tally_measures *measures;	/* or NULL */
	u64 kept;			/* entries and probes among the rows */
	bool owns_name;

	/* From tally_finish(). */
	bool is_point;
	bool partial;			/* @hits is known to be too low */
	bool silenced;			/* kprobes were off, for an unknown time */
	u64 hits;
	u64 missed_ns;
	u32 callers[TALLY_CALLERS];	/* the commonest, as 1 + an index in tally.edges */
};

struct tally_edge {
	struct kt_cell caller;
	u64 count;
	u32 group;
};

struct tally {
	struct kt_rows *rows;
	struct kt_field by;		/* without a column: by function */
	bool skip_callers;		/* may be set before the first row */
	struct kt_map group_ids, edge_ids;
	KT_VEC(struct tally_group) groups;
	KT_VEC(struct tally_edge) edges;
	struct tally_shortcut *shortcuts;	/* only by Caller */
	u32 nr_histograms;
	u64 first_time, last_time;
	u64 kept, returns, orphans, others;
	u64 callers_left_out;		/* hits whose caller there was no room for */
	u64 undercount;			/* the most that a group can have lost to lack of room */

	/* From tally_finish(). */
	bool exact;			/* hits are the points' own counts */
	bool lossy;			/* they are not, and records were lost */
	bool silenced;			/* some point missed hits while kprobes were off */
	bool paused;			/* @span_ns may hold time when tracing was off */
	u64 hits;
	u64 span_ns;
	size_t nr_partial_points;
};

/* @by is a column, or NULL. Needs tally_free() whatever the result. */
int tally_init(struct tally *tally, struct kt_rows *rows, const char *by);
void tally_free(struct tally *tally);

void tally_add(struct tally *tally, const struct kt_row *row);
/* After the last row. Sorts the groups, hottest first; points with no hits are among them. */
int tally_finish(struct tally *tally);
/* Both of these, for every row. */
int tally_read(struct tally *tally);

/* "exact", "partial" or "kept". */
const char *tally_basis(const struct tally *tally, const struct tally_group *group);
/* Hits a second, over the time that the point was listed; NAN if that cannot be known. */
double tally_rate(const struct tally *tally, const struct tally_group *group);
/* "vfs_read 75%, ksys_read 25%", written over @text; unknown if there are none. */
struct kt_cell tally_callers(const struct tally *tally, const struct tally_group *group,
			     struct kt_out *text);
/* Notes on what the counts are, and what they lack. */
void tally_explain(const struct tally *tally, struct kt_report *report);

static inline const struct kt_histogram *tally_times(const struct tally_group *group)
{
	return group->measures && group->measures->ns.count ? &group->measures->ns : NULL;
}

static inline bool tally_is_idle(const struct tally_group *group)
{
	return !group->hits && !group->measures;
}

#endif
