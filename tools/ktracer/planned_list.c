// SPDX-License-Identifier: GPL-2.0-only
#include "planned_list.h"

#include "point_update.h"

struct kt_point *planned_list_find(const struct planned_list *list, const struct kt_point *point)
{
	u32 id = kt_map_find(&list->index, point->address, point->offset);

	if (id == KT_MAP_NONE || list->points.at[id].state != KT_POINT_LISTED)
		return NULL;
	return &list->points.at[id];
}

static void add(struct planned_list *list, const struct kt_point *point)
{
	u32 id = kt_map_add(&list->index, point->address, point->offset);

	if (id == list->points.n)
		*kt_vec_push(&list->points) = *point;
	else if (list->points.at[id].state == KT_POINT_LISTED)
		kt_point_merge(&list->points.at[id], point);
	else
		list->points.at[id] = *point;
}

void planned_list_free(struct planned_list *list)
{
	kt_map_free(&list->index);
	free(list->points.at);
	free(list->waiting.at);
	*list = (struct planned_list){};
}

void planned_list_apply(struct planned_list *list, const struct point_update *update)
{
	struct kt_point *listed;

	if (update->op == KT_EDIT_REPLACE)
		planned_list_free(list);
	waiting_apply(&list->waiting, update);
	kt_vec_each(point, &update->points) {
		if (update->op != KT_EDIT_REMOVE) {
			add(list, point);
			continue;
		}
		listed = planned_list_find(list, point);
		if (listed)
			listed->state = KT_POINT_REMOVED;
	}
	kt_vec_each(point, &update->revised) {
		listed = planned_list_find(list, point);
		if (listed)
			*listed = *point;
	}
}

int planned_list_read(struct line *line, struct planned_list *list)
{
	int err = kernel_absent(line) ? 0 : kernel_read_points(line);

	if (err)
		return err;
	kt_map_reserve(&list->index, line->trace.points.n);
	for_each_listed(point, &line->trace)
		add(list, point);
	return waiting_read(line, &list->waiting);
}

int planned_list_before(struct line *line, const struct point_update *update,
			struct planned_list *list)
{
	int err = planned_list_read(line, list);

	kt_vec_each(action, &line->actions) {
		if (err || action->update == update)
			break;
		if (action->update)
			planned_list_apply(list, action->update);
	}
	return err;
}
