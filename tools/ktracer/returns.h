/* SPDX-License-Identifier: GPL-2.0-only */
/* The returns of an update's points: how each is traced, and what to tell the user. */
#ifndef KTRACER_RETURNS_H
#define KTRACER_RETURNS_H

#include "lib/list/returns.h"
#include "planned_list.h"

/* Zero it to start. */
struct return_plan {
	KT_VEC(struct kt_return) returns;
	struct kt_map index;	/* from (address, 0) to a place in @returns */
	char *no_wrapping;	/* why nothing can be wrapped here, or NULL */
	bool kprobes_off;
};

/* returns.c */

/*
 * Fills @update's ->points, ->revised and ->plan from the points of @resolved that the
 * module accepts. @before is the list that they join.
 */
int returns_plan(struct line *line, const struct planned_list *before,
		 const struct kt_resolved *resolved, struct point_update *update);
void return_plan_free(struct return_plan *plan);

/* return_notes.c */

/* Says how @point's return is traced and why, in a string from malloc(); NULL if it has none. */
char *returns_explain(const struct return_plan *plan, const struct kt_point *point);
/* Warns of the returns that cannot be traced, and fails if the update is useless without them. */
int returns_report(struct line *line, const struct return_plan *plan);

/* wrapping.c */

/* Fails with the reason if no function can be wrapped. It may load KT_LANDING_MODULE. */
int wrapping_check(struct line *line);
enum kt_wrap_verdict wrapping_verdict(struct line *line, const struct kt_symbol *sym);
/* Fills @shared with (address, 0) of the functions whose hooks other tracers hold. */
int wrapping_find_shared(struct line *line, struct kt_map *shared);

#endif
