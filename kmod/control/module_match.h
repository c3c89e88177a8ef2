/* SPDX-License-Identifier: GPL-2.0-only */
/* What the waiting entries ask of the functions of one loaded module. */
#ifndef KT_MODULE_MATCH_H
#define KT_MODULE_MATCH_H

#include "control/waiting.h"

struct kt_function {
	unsigned long address;
	const char *name;
	u32 ordinal;		/* among its namesakes, or 0 if it has none */
	u32 alias;		/* among the names of its address */
	bool init;
};

/* A point that entries ask for. */
struct kt_wish {
	struct kt_point point;	/* its state is KT_POINT_LISTED if it is wanted at all */
	bool lost_wrap;		/* it was wrapped, in another build */
	bool lost_probe;	/* it had a probe */
};

struct kt_module_match {
	const struct module *mod;
	struct kt_build build;
	u32 nr_functions;
	struct kt_function *functions;	/* by address and alias */
	struct kt_function **by_name;
	/* One for each function, of which only an address's first is used, and then offsets. */
	struct kt_wish *wishes;
	u32 nr_wishes;
	char pattern[KT_FUNCTION_LEN], stem[KT_FUNCTION_LEN];
};

/* Whether any entry is for @mod. */
bool kt_module_is_awaited(const struct module *mod);

/*
 * Returns NULL if memory is short. If the module is @arriving, this marks the entries that
 * its points will take the place of as spent, and counts those that match nothing as lost.
 */
struct kt_module_match *kt_module_match_new(const struct module *mod, bool arriving);
void kt_module_match_free(struct kt_module_match *match);

/* The function that holds @point, under the name that it was listed by, or NULL. */
const struct kt_function *kt_module_match_find(const struct kt_module_match *match,
					       const struct kt_point *point);

static inline struct kt_wish *kt_module_match_wish(const struct kt_module_match *match,
						   const struct kt_function *function)
{
	return &match->wishes[function - function->alias - match->functions];
}

#endif
