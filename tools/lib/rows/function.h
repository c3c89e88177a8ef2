/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the function that a user has named. */
#ifndef KT_ROWS_FUNCTION_H
#define KT_ROWS_FUNCTION_H

#include "lib/rows/row.h"
#include "lib/sym/names.h"

/*
 * Whether @wanted, which is NAME or MODULE:NAME, means this function or the one that it is
 * a clone of.
 */
static inline bool function_is(const char *wanted, const char *module, const char *name)
{
	const char *colon = strchr(wanted, ':');
	size_t length;

	if (colon) {
		length = colon - wanted;
		if (!module || strncmp(wanted, module, length) || module[length])
			return false;
		wanted = colon + 1;
	}
	length = strlen(wanted);
	return !strncmp(wanted, name, length) &&
	       (!name[length] || (name[length] == '.' && kt_is_clone_suffix(name + length)));
}

/* The next point of @wanted after @point, or the first if that is NULL. */
static inline const struct kt_point *function_next_point(struct kt_trace *trace, const char *wanted,
							 const struct kt_point *point)
{
	for (size_t i = point ? point - trace->points.at + 1 : 0; i < trace->points.n; i++) {
		const struct kt_point *next = &trace->points.at[i];
		const struct kt_symbol *symbol = kt_symtab_point(&trace->symtab, next);

		if (symbol && function_is(wanted, symbol->image->name, symbol->name))
			return next;
	}
	return NULL;
}

#endif
