/* SPDX-License-Identifier: GPL-2.0-only */
/* What a mistyped name may have meant. */
#ifndef KT_BASE_NEAR_H
#define KT_BASE_NEAR_H

#include "lib/base/util.h"

/* How many insertions, deletions, changes and swaps a near match may be away. */
#define KT_NEAR_MAX_EDITS	2

/* The names to choose from, which stay the caller's. Zero it to start. */
struct kt_near {
	KT_VEC(struct kt_near_name { const char *name; u64 letters; size_t bytes; }) names;
};

void kt_near_add(struct kt_near *near, const char *name);
void kt_near_free(struct kt_near *near);

/* "; did you mean a, b or c?", or "". From malloc(). */
char *kt_near_suggest(const struct kt_near *near, const char *name);

#endif
