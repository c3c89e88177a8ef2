/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Choosing the points to drop, so that no CPU spends more than a share of its
 * time on hits. This is arithmetic alone: the caller talks to the module.
 *
 * A CPU that is over the budget gets watched, window by window, until its mean
 * is within the budget after all. Each point's two busiest windows are ignored,
 * so neither a rare call nor one burst, which may straddle two, counts against it.
 */
#ifndef KT_RECORD_BUDGET_H
#define KT_RECORD_BUDGET_H

#include <ktracer.h>

#include "lib/base/util.h"

struct kt_budget_cpu;
struct kt_budget_tally;

/* Zero it, and set the first group of fields. */
struct kt_budget {
	double share;		/* of a CPU's time, from 0 to 1 */
	double hit_ns;
	double return_ns, wrap_ns, probe_ns;	/* what these kinds of point add to a hit */
	double record_ns;	/* what the readers take from the work for each record */
	double poll_share;	/* and of each CPU's time, records or none */
	u32 keep_flags;		/* points with any of these are never dropped */

	bool watching;
	u32 cpu;		/* the one being watched */
	KT_VEC(struct kt_point) drops;	/* the latest choice, hottest first, with their rates */
	bool out_of_reach;	/* what cannot be dropped has cost more than the budget */

	/* Private. */
	KT_VEC(struct kt_budget_tally) tallies;
	KT_VEC(struct kt_budget_cpu) cpus;
	u64 tick_ns, begin_ns;
	double debt_ns;		/* what the tick before the watch cost too much */
	double begin_fixed_ns;	/* ->cpu's, at ->begin_ns */
	u32 readings;
};

void kt_budget_free(struct kt_budget *budget);

/* At each tick: takes in the CPUs' totals, and says whether ->cpu needs a closer look. */
bool kt_budget_tick(struct kt_budget *budget, u64 now_ns, const struct kt_cpu_status *cpus,
		    size_t count);

/*
 * Takes that closer look, given the running counts of ->cpu's points, by address, as
 * KT_GET_CPU_HITS gives them. Returns true if ->drops should now be dropped.
 */
bool kt_budget_look(struct kt_budget *budget, u64 now_ns, const struct kt_point *points,
		    size_t count);

#endif
