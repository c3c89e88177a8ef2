/* SPDX-License-Identifier: GPL-2.0-only */
/* One change to the function list, which takes one call to the module. */
#ifndef KTRACER_EDIT_H
#define KTRACER_EDIT_H

#include "line.h"

/* The entries that one option gave, which end at index @end of the list. */
struct edit_part {
	const char *option, *arg;
	size_t end;
};

struct edit {
	enum kt_edit_op op;
	bool starts, clears;	/* once the list is changed */
	bool from_ftrace;	/* the list is ftrace's own */
	u32 traits;		/* the KT_POINTF_* that its options stand for */
	struct kt_list list;
	KT_VEC(struct edit_part) parts;
	KT_VEC(struct kt_point) points;	/* prepared, and acceptable to the kernel */
};

/* The edit that @action carries out, or NULL. */
struct edit *edit_of(const struct action *action);
/* Fills @edit->points, and warns of each entry that gives none. Changes nothing. */
int edit_resolve(struct line *line, struct edit *edit);

#endif
