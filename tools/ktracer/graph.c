// SPDX-License-Identifier: GPL-2.0-only
#include "graph.h"

#include "actions.h"
#include "lib/out/number.h"
#include "point_update.h"

static int parse_depth(struct line *line, struct action *action)
{
	if (line->depth)
		return kt_fail(EINVAL, "--depth is given twice; %s",
			       "for a depth of its own, write a root as ENTRY%depth=N");
	if (!kt_parse_depth(action->arg, &line->depth))
		return kt_fail(EINVAL, "--depth %s: " KT_BAD_DEPTH, action->arg);
	return 0;
}

const struct action_ops depth_ops = { .parse = parse_depth };

int graph_apply_depth(struct line *line)
{
	bool any = false;

	kt_vec_each(action, &line->actions) {
		if (!action->update || action->update->op == KT_EDIT_REMOVE)
			continue;
		kt_vec_each(entry, &action->update->list.entries) {
			if (!(entry->flags & KT_POINTF_GRAPH))
				continue;
			any = true;
			if (!KT_POINTF_LEVELS(entry->flags))
				entry->flags |= line->depth;
		}
	}
	if (line->depth && !any)
		return kt_fail(EINVAL, "--depth goes with --graph; %s",
			       "in a list, write ENTRY%graph%depth=N");
	return 0;
}

bool graph_has_root(const struct kt_point *points, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (points[i].state == KT_POINT_LISTED && points[i].flags & KT_POINTF_GRAPH)
			return true;
	return false;
}

bool graph_list_has_root(const struct planned_list *list)
{
	return graph_has_root(list->points.at, list->points.n) ||
	       kt_waiting_any(&list->waiting, KT_POINTF_GRAPH);
}

bool graph_update_has_root(const struct point_update *update, const struct kt_resolved *resolved)
{
	return graph_has_root(resolved->points.at, resolved->points.n) ||
	       kt_waiting_any(&update->waiting, KT_POINTF_GRAPH);
}

struct kt_cell graph_depth_cell(const struct kt_point *point)
{
	u32 levels = KT_POINTF_LEVELS(point->flags);

	return levels ? kt_cell_uint(levels - 1) : kt_cell_unknown();
}

static bool names_root(const struct kt_list *list)
{
	kt_vec_each(entry, &list->entries)
		if (entry->flags & KT_POINTF_GRAPH && !entry->exclude)
			return true;
	return false;
}

/* An entry that is mistyped counts too, or the slip would bring in every function. */
static bool names_what_to_trace(const struct kt_list *list)
{
	kt_vec_each(entry, &list->entries)
		if (!entry->exclude && entry->kind != KT_ENTRY_TEXT &&
		    (graph_is_ordinary(entry->flags) || entry->says_return))
			return true;
	return false;
}

bool graph_fill_empty_list(const struct line *line, const struct planned_list *before,
			   struct point_update *update)
{
	bool later = false;

	if (!names_root(&update->list) || names_what_to_trace(&update->list))
		return false;
	for_each_listed(point, before)
		if (graph_is_ordinary(point->flags) || point->flags & KT_POINTF_GRAPH)
			return false;
	kt_vec_each(waiting, &before->waiting)
		if (graph_is_ordinary(waiting->point_flags) || waiting->point_flags & KT_POINTF_GRAPH)
			return false;
	/* "--graph f -a g" means the same as "-a g --graph f". */
	kt_vec_each(action, &line->actions) {
		const struct point_update *other = action->update;

		if (later && other && other->op == KT_EDIT_REPLACE)
			break;
		if (later && other && other->op == KT_EDIT_ADD && names_what_to_trace(&other->list))
			return false;
		later |= other == update;
	}
	kt_list_add_all(&update->list);
	return true;
}

int graph_check_removal(struct planned_list *list, const struct point_update *update)
{
	size_t left = 0;

	if (!graph_list_has_root(list))
		return 0;
	planned_list_apply(list, update);
	for_each_listed(point, list)
		left++;
	kt_vec_each(waiting, &list->waiting)
		left += !kt_waiting_excludes(waiting);
	if (!left || graph_list_has_root(list))
		return 0;
	return kt_fail(EINVAL, "-r: without the last root, %s other point%s would record %s; %s",
		       kt_human_count(left), kt_plural(left), "everywhere",
		       "give another --graph first, or empty the list with -z");
}
