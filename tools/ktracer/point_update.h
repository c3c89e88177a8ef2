/* SPDX-License-Identifier: GPL-2.0-only */
/* One change to the function list, which takes one call to the module. */
#ifndef KTRACER_POINT_UPDATE_H
#define KTRACER_POINT_UPDATE_H

#include "returns.h"

/* The entries that one option gave, which end at index @end of the list. */
struct update_part {
	const char *option, *arg;
	size_t end;
};

struct point_update {
	enum kt_edit_op op;
	bool starts, clears;	/* what to do to the tracer once the list has changed */
	bool filled;		/* its roots have brought in every function */
	bool from_ftrace;	/* the list is ftrace's own */
	u32 point_flags;	/* the KT_POINTF_* that its options stand for */
	struct kt_list list;
	KT_VEC(struct update_part) parts;
	KT_VEC(struct kt_point) points;	/* resolved, and acceptable to the module */
	/* Points that are listed already and change with it, in their new flags and states. */
	KT_VEC(struct kt_point) revised;
	struct kt_waiting_list waiting;		/* to add; a removal adds exclusions */
	struct kt_waiting_list unwaited;	/* what a removal takes, as things stand */
	struct return_plan plan;
};

/* Gives @action an empty update of its own. */
struct point_update *point_update_new(struct action *action, enum kt_edit_op op);
/* Fills @update->points, and warns of each entry that gives none. Changes nothing. */
int point_update_resolve(struct line *line, struct point_update *update);
int point_update_send(struct line *line, struct point_update *update);
/* Makes the light set the function list. */
int use_light_set(struct line *line);

#endif
