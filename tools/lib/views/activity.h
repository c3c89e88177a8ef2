/* SPDX-License-Identifier: GPL-2.0-only */
/* Each CPU's records over time, in bins that widen as the trace goes on, and the markers. */
#ifndef KT_VIEWS_ACTIVITY_H
#define KT_VIEWS_ACTIVITY_H

#include "lib/out/json.h"
#include "lib/query/query.h"

struct activity_bin {
	u64 task, interrupt;
	u64 lost;		/* just before a record in this bin, or after the CPU's last */
	bool unknown;		/* records may be missing from this bin */
};

struct activity {
	const struct kt_trace *trace;
	struct activity_bin **cpus;	/* NULL for one with no records */
	u32 nr_cpus;			/* the numbers of those with records lie below this */
	u32 nr_bins, max_bins;
	u32 shift;			/* a bin is 2^@shift ns */
	u64 start_ns, end_ns;
	KT_VEC(struct activity_mark { u64 ns; char *text; }) marks;	/* the first ones */
	u64 nr_marks;
};

void activity_init(struct activity *activity, const struct kt_trace *trace);
void activity_free(struct activity *activity);
void activity_add(struct activity *activity, const struct kt_row *row);
/* Call this after the last row, to mark the time after a CPU's ring filled up as unknown. */
void activity_finish(struct activity *activity, const struct kt_rows *rows);
/* Writes the members of the Timeline object that page/data.js describes. */
void activity_put_json(const struct activity *activity, struct kt_json *json);

#endif
