/* SPDX-License-Identifier: GPL-2.0-only */
/* What a flame graph shows: each path's calls and time, and each stack's samples or sleeps. */
#ifndef KT_VIEWS_PATHS_H
#define KT_VIEWS_PATHS_H

#include "lib/views/failures.h"
#include "lib/views/off_cpu.h"

/* The first nodes. Their children are tasks' names, levels of interrupts, or events. */
enum { PATHS_CALLS, PATHS_SAMPLES, PATHS_OFF_CPU, PATHS_NR_ROOTS };

/* Calls, samples or times off the CPU; self time in nanoseconds; and time off the CPU. */
enum paths_weight { PATHS_COUNT, PATHS_NS, PATHS_OFF_NS, PATHS_NR_WEIGHTS };

/* A node comes after its parent. */
struct path_node {
	struct kt_cell name;
	u64 own[PATHS_NR_WEIGHTS];
	u64 pruned[PATHS_NR_WEIGHTS];	/* that of descendants that are gone */
	u32 parent;
};

struct paths {
	struct kt_nest nest;
	KT_VEC(struct path_node) nodes;
	u64 totals[PATHS_NR_ROOTS];
	u64 total_ns, total_off_ns;
	u64 nr_timed;		/* the calls whose self time is known */
	struct failures *failures;	/* may be set before the first row, to be fed too */
	struct kt_rows *rows;		/* the same, to have the times off the CPU */
	struct interval_totals intervals;

	/* Private. */
	struct kt_map ids;
	struct kt_dict made_names;	/* for events, and for frames that have no symbol */
	u32 generation;
};

void paths_init(struct paths *paths, struct kt_names *names, const struct kt_focus *focus);
void paths_free(struct paths *paths);

/* Returns whether @row is wanted, as kt_nest_feed() does. */
bool paths_add(struct paths *paths, const struct kt_row *row);
/* After the last row, and before anything else. */
void paths_finish(struct paths *paths);
/* Keeps the heaviest nodes, at most @count besides the roots. Their numbers change. */
void paths_prune(struct paths *paths, size_t count);

/* Whether it is time to prune, to keep the memory bounded. */
static inline bool paths_full(const struct paths *paths)
{
	return paths->nodes.n >= 200000;
}

#endif
