/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of the function list, on which updates are tried before the module gets them. */
#ifndef KTRACER_PLANNED_LIST_H
#define KTRACER_PLANNED_LIST_H

#include "lib/base/map.h"
#include "waiting.h"

/* Zero it to start. Points that have been removed stay, with another state. */
struct planned_list {
	KT_VEC(struct kt_point) points;
	struct kt_map index;
	struct kt_waiting_list waiting;
};

/* Fills @list with the module's list as it is now. */
int planned_list_read(struct line *line, struct planned_list *list);
/* Fills it with the list that the updates before @update on the line will leave. */
int planned_list_before(struct line *line, const struct point_update *update,
			struct planned_list *list);
void planned_list_apply(struct planned_list *list, const struct point_update *update);
void planned_list_free(struct planned_list *list);

/* The listed point at the place of @point, or NULL. */
struct kt_point *planned_list_find(const struct planned_list *list, const struct kt_point *point);

/* The first listed one of @count points from @index on, or NULL. */
static inline struct kt_point *next_listed(struct kt_point *points, size_t count, size_t index)
{
	while (index < count && points[index].state != KT_POINT_LISTED)
		index++;
	return index < count ? &points[index] : NULL;
}

/* Visits the listed points of anything that has a vector called points. */
#define for_each_listed(point, owner) \
	for (struct kt_point *point = next_listed((owner)->points.at, (owner)->points.n, 0); point; \
	     point = next_listed((owner)->points.at, (owner)->points.n, point - (owner)->points.at + 1))

#endif
