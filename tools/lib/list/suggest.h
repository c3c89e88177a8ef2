/* SPDX-License-Identifier: GPL-2.0-only */
/* Near matches for mistyped functions, quick enough for a list with thousands of them. */
#ifndef KT_LIST_SUGGEST_H
#define KT_LIST_SUGGEST_H

#include "lib/base/map.h"
#include "lib/base/near.h"
#include "lib/sym/trigrams.h"

/* Zero it to start. */
struct kt_suggester {
	struct kt_near all;		/* A name for each id of the index. */
	KT_VEC(u32) short_ids;		/* The ids of the names that are too short to search for. */
	struct kt_near candidates;
};

void kt_suggester_free(struct kt_suggester *suggester);

/*
 * Gives what kt_near_suggest() would give for all the functions whose (address, 0) is in
 * @usable. @index and @usable must be the same at each call.
 */
char *kt_suggest_function(struct kt_suggester *suggester, struct kt_trigrams *index,
			  const struct kt_map *usable, const char *name);

#endif
