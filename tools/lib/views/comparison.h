/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares the hits and self times of each function between two sets of runs, for --diff. */
#ifndef KT_VIEWS_COMPARISON_H
#define KT_VIEWS_COMPARISON_H

#include "lib/base/stats.h"
#include "lib/views/tally.h"

/* The chance that is allowed for even one false verdict in a report. */
#define COMPARISON_RISK	0.05

enum { BASE, NEW, NR_SIDES };
enum { MEASURE_HITS, MEASURE_SELF, NR_MEASURES };

struct measure {
	struct kt_stats sides[NR_SIDES];	/* a value for each run in which it is known */
	double step;		/* the least by which a run's value can differ */

	/* From comparison_judge(). Both are NAN if the noise is unknown. */
	double p_alone;
	double p_value;		/* adjusted for the number of measures that were tested */
};

/* All the functions of one name in one module: addresses and clones vary from build to build. */
struct change {
	const char *name, *module;
	struct change_side {
		u32 runs;	/* those that traced it */
		u64 hits, returns, total_ns;
	} sides[NR_SIDES];
	bool partial;
	struct measure measures[NR_MEASURES];
};

/* Zero it and set @per to start. */
struct comparison {
	const char *per;	/* hits are divided by this: "run", "second" or a function's hits */
	u32 runs[NR_SIDES];
	bool inexact;		/* some run's hits are those of its kept records */
	bool timed;
	struct kt_dict names;	/* the module, a NUL and the function */
	KT_VEC(struct change) changes;
	size_t nr_tested;	/* from comparison_judge() */
};

/* Adds the finished @tally of a run, and keeps no pointer into it. @name is for messages. */
int comparison_add(struct comparison *comparison, int side, const struct tally *tally,
		   const char *name);
/* After the last run. Sorts the changes, with those that stand out most from the noise first. */
void comparison_judge(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* "up", "down" or "noise"; NULL if the noise is unknown. */
const char *measure_verdict(const struct measure *measure);

static inline double measure_change(const struct measure *measure)
{
	return kt_stats_mean(&measure->sides[NEW]) - kt_stats_mean(&measure->sides[BASE]);
}

/* The measure that stands out most from its noise. */
const struct measure *change_clearest(const struct change *change);

static inline bool comparison_is_per(const struct comparison *comparison, const char *unit)
{
	return !strcmp(comparison->per, unit);
}

static inline bool comparison_is_per_call(const struct comparison *comparison)
{
	return !comparison_is_per(comparison, "second") && !comparison_is_per(comparison, "run");
}

#endif
