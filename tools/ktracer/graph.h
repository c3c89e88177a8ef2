/* SPDX-License-Identifier: GPL-2.0-only */
/* Roots: points inside whose calls alone the other points record. */
#ifndef KTRACER_GRAPH_H
#define KTRACER_GRAPH_H

#include "lib/out/cell.h"
#include "planned_list.h"

/* Gives the line's --depth to its roots, once all the options have been parsed. */
int graph_apply_depth(struct line *line);
/* Adds every function to @update if it has roots, and the list would have nothing else. */
bool graph_fill_empty_list(const struct line *line, const struct planned_list *before,
			   struct point_update *update);
/* Refuses a removal that takes the last root and leaves other points. It changes @list. */
int graph_check_removal(struct planned_list *list, const struct point_update *update);

/* Whether a point is there for its own records, and not only as a root or a trigger. */
static inline bool graph_is_ordinary(u32 point_flags)
{
	return !(point_flags & (KT_POINTF_GRAPH | KT_POINTF_STOP | KT_POINTF_STOP_SLOW));
}

bool graph_has_root(const struct kt_point *points, size_t count);
/* These two count the roots that wait for their modules as well. */
bool graph_list_has_root(const struct planned_list *list);
bool graph_update_has_root(const struct point_update *update, const struct kt_resolved *resolved);
/* The depth of @point, which is unknown if it has no limit. */
struct kt_cell graph_depth_cell(const struct kt_point *point);

#endif
