/* SPDX-License-Identifier: GPL-2.0-only */
/* How often each path of calls, and each sampled stack, came: what a flame graph shows. */
#ifndef KT_VIEWS_PATHS_H
#define KT_VIEWS_PATHS_H

#include "lib/rows/nest.h"

/* The first nodes. Their children are tasks' names, levels of interrupts, or events. */
enum { PATHS_CALLS, PATHS_SAMPLES, PATHS_NR_ROOTS };

/* A node comes after its parent. */
struct path_node {
	struct kt_cell name;
	u64 count;		/* calls or samples that end here */
	u64 pruned;		/* those that ended in descendants that are gone */
	u32 parent;
};

struct paths {
	struct kt_nest nest;
	KT_VEC(struct path_node) nodes;
	u64 totals[PATHS_NR_ROOTS];
	u64 guessed;		/* calls that were placed by a guess, or whose unseen caller was */

	/* Private. */
	struct kt_map ids;
	struct kt_dict made_names;	/* for events, and for frames that have no symbol */
	u32 generation;
};

void paths_init(struct paths *paths, struct kt_names *names);
void paths_free(struct paths *paths);

void paths_add(struct paths *paths, const struct kt_row *row);
/* Keeps the heaviest nodes, at most @count besides the roots. Their numbers change. */
void paths_prune(struct paths *paths, size_t count);

/* Whether it is time to prune, to keep the memory bounded. */
static inline bool paths_full(const struct paths *paths)
{
	return paths->nodes.n >= 200000;
}

#endif
