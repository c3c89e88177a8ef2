/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts hits and times by function or by any column, for --top, --diff and the HTML page. */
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

/* Durations and counters, which are allocated only for the groups that have them. */
struct tally_measures {
	struct kt_histogram ns;		/* of the returns */
	u64 net_ns, self_ns;		/* of those returns for which they are known */
	u64 nr_net;			/* how many that is */
	u64 sleep_ns, wait_ns, nr_off_cpu;	/* the same for these */
	bool overlapping;		/* its calls may lie within each other unnoticed */
	struct slow_call *slowest;	/* for slowest.c, as is the next; from malloc() */
	u64 slow_from_ns;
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
	struct kt_field by;		/* if its column is NULL, groups are functions */
	/* These two may be set before the first row. */
	bool skip_callers;
	bool narrowed;			/* it is not given all the rows */
	struct kt_map group_ids, edge_ids;
	KT_VEC(struct tally_group) groups;
	KT_VEC(struct tally_edge) edges;
	struct tally_shortcut *shortcuts;	/* used only when grouping by Caller */
	struct tally_call *calls;		/* by their rows' call_slot */
	u32 nr_histograms;
	u64 first_time, last_time;
	u64 kept, returns, orphans, others;
	u64 without_net;		/* returns whose net and self times are unknown */
	u64 callers_left_out;		/* hits whose caller there was no room for */
	u64 undercount;			/* the most that a group can have lost to lack of room */

	/* From tally_finish(). */
	bool exact;			/* hits are the points' own counts */
	bool lossy;			/* hits are the kept records, and some were lost */
	bool silenced;			/* some point missed hits while kprobes were off */
	bool paused;			/* @span_ns may hold time when tracing was off */
	u64 hits;
	u64 span_ns;
	size_t nr_partial_points;
};

/* @by names a column, or is NULL to group by function. Call tally_free() even if this fails. */
int tally_init(struct tally *tally, struct kt_rows *rows, const char *by);
void tally_free(struct tally *tally);

/* Returns the group of a timed return, until the next call; and NULL for any other row. */
struct tally_group *tally_add(struct tally *tally, const struct kt_row *row);
/* Counts a hit for a return, if its entry is not going to be added. */
void tally_add_hit(struct tally *tally, const struct kt_row *row);
/* After the last row. Sorts the groups, hottest first; points with no hits are among them. */
int tally_finish(struct tally *tally);
/* Calls tally_add() for every row, and then tally_finish(). */
int tally_read(struct tally *tally);

/* "exact", "partial" or "kept". */
const char *tally_basis(const struct tally *tally, const struct tally_group *group);
/* Hits a second, over the time that the point was listed; NAN if that cannot be known. */
double tally_rate(const struct tally *tally, const struct tally_group *group);
/* "vfs_read 75%, ksys_read 25%", written over @text; unknown if there are none. */
struct kt_cell tally_callers(const struct tally *tally, const struct tally_group *group,
			     struct kt_out *text);
/* Prints notes that say what was counted, and what is missing from the counts. */
void tally_explain(const struct tally *tally, struct kt_report *report);

static inline const struct kt_histogram *tally_times(const struct tally_group *group)
{
	return group->measures && group->measures->ns.count ? &group->measures->ns : NULL;
}

/* The time in the group's calls, with that of one inside another counted once. */
static inline struct kt_cell tally_net_ns(const struct tally_group *group)
{
	const struct tally_measures *measures = group->measures;

	return measures && measures->nr_net && !measures->overlapping ?
	       kt_cell_uint(measures->net_ns) : kt_cell_unknown();
}

static inline struct kt_cell tally_self_ns(const struct tally_group *group)
{
	const struct tally_measures *measures = group->measures;

	return measures && measures->nr_net ? kt_cell_uint(measures->self_ns) : kt_cell_unknown();
}

static inline bool tally_is_idle(const struct tally_group *group)
{
	return !group->hits && !group->measures;
}

#endif
