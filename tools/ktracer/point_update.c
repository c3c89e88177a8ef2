// SPDX-License-Identifier: GPL-2.0-only
/* Resolving the entries of an update to points, and sending those to the module. */
#include "point_update.h"

#include "lib/base/map.h"
#include "lib/live/load.h"

struct point_update *point_update_new(struct action *action, enum kt_edit_op op)
{
	action->update = kt_zalloc(1, sizeof(*action->update));
	action->update->op = op;
	return action->update;
}

/* The function list as it will be once earlier updates have been applied. */
struct plan {
	KT_VEC(struct kt_point) points;
	struct kt_map index;
};

static void plan_point(struct plan *plan, const struct kt_point *point, u32 state)
{
	u32 id = kt_map_add(&plan->index, point->address, point->offset);

	if (id == plan->points.n)
		*kt_vec_push(&plan->points) = *point;
	plan->points.at[id].state = state;
}

/* Finds the points to remove in the list as the line's earlier updates will leave it. */
static int match_planned(struct line *line, struct point_update *update,
			 struct kt_resolved *resolved)
{
	struct plan plan = {};
	int err = kernel_absent(line) ? 0 : kernel_read_points(line);

	if (err)
		return err;
	kt_vec_each(point, &line->trace.points)
		if (point->state == KT_POINT_LISTED)
			plan_point(&plan, point, KT_POINT_LISTED);
	kt_vec_each(action, &line->actions) {
		struct point_update *earlier = action->update;

		if (earlier == update)
			break;
		if (!earlier)
			continue;
		if (earlier->op == KT_EDIT_REPLACE) {
			plan.points.n = 0;
			kt_map_free(&plan.index);
		}
		kt_vec_each(point, &earlier->points)
			plan_point(&plan, point, earlier->op == KT_EDIT_REMOVE ?
				   KT_POINT_REMOVED : KT_POINT_LISTED);
	}
	kt_vec_sort(&plan.points, kt_point_by_address);
	err = kt_list_match(&line->trace.symtab, &update->list, plan.points.at, plan.points.n,
			    resolved);
	kt_map_free(&plan.index);
	free(plan.points.at);
	return err;
}

/* An option that shares an update still fails if none of its own entries gives a point. */
static int check_parts(const struct point_update *update, const struct kt_resolved *resolved)
{
	const struct kt_entry *entries = update->list.entries.at;
	bool *useless = kt_zalloc(update->list.entries.n, sizeof(*useless));
	size_t at = 0;
	int err = 0;

	kt_vec_each(skip, &resolved->skips)
		useless[skip->entry - entries] = true;
	kt_vec_each(entry, &resolved->ignored)
		useless[*entry - entries] = true;
	for (size_t i = 0; i < resolved->points.n; i++)
		useless[resolved->from.at[i] - entries] = true;
	for (size_t i = 0; i < resolved->points.n; i++)
		if (resolved->points.at[i].state == KT_POINT_LISTED)
			useless[resolved->from.at[i] - entries] = false;

	kt_vec_each(part, &update->parts) {
		bool useful = false;

		for (; at < part->end; at++)
			useful |= !useless[at] || entries[at].exclude;
		if (!useful && !err)
			err = kt_fail(ENOENT, "%s %s matches no %s; nothing was changed",
				      part->option, part->arg, update->op == KT_EDIT_REMOVE ?
				      "listed point" : "traceable function");
	}
	free(useless);
	return err;
}

/* The module notices the kprobes switch only at a start, and never the effect of ftrace's. */
static void warn_of_silent_probes(const struct line *line, const struct point_update *update)
{
	bool any = false;

	kt_vec_each(point, &update->points)
		any |= kt_point_may_use_kprobe(point);
	if (any && line->dry_run && kt_file_has(KT_KPROBES_SWITCH, "0"))
		kt_warn("kprobes are switched off, so tracing would not start; write 1 to %s",
			KT_KPROBES_SWITCH);
	if (any && kt_file_has(KT_FTRACE_SWITCH, "0"))
		kt_warn("ftrace is switched off, so return points may not be hit; %s",
			"use sysctl kernel.ftrace_enabled=1");
}

/* Checking ftrace's own list with the module would add a tenth to the time of -R, for nothing. */
static bool worth_asking(const struct line *line, const struct point_update *update)
{
	if (update->op == KT_EDIT_REMOVE || kernel_absent(line))
		return false;
	return !update->from_ftrace || line->dry_run || line->strict;
}

/*
 * The module checks an addition against its limits together with the present
 * list. If earlier options will shrink that list, check the new points alone.
 */
static enum kt_edit_op op_to_ask(const struct line *line, const struct point_update *update)
{
	kt_vec_each(action, &line->actions) {
		const struct point_update *earlier = action->update;

		if (earlier == update)
			break;
		if (action->ops->flags & ACTION_REMOVES_POINTS ||
		    (earlier && earlier->op != KT_EDIT_ADD))
			return KT_EDIT_REPLACE;
	}
	return update->op;
}

int point_update_resolve(struct line *line, struct point_update *update)
{
	struct kt_resolved resolved = {};
	size_t skipped;
	int err = kernel_read_symbols(line);

	if (err)
		return err;
	if (update->op == KT_EDIT_REMOVE)
		err = match_planned(line, update, &resolved);
	else
		err = kt_list_resolve(&line->resolver, &update->list, &resolved);
	kt_resolved_warn(&resolved);
	skipped = resolved.skips.n;

	if (!err && worth_asking(line, update)) {
		err = kt_device_update_points(&line->dev, op_to_ask(line, update), KT_EDIT_DRY_RUN,
					      resolved.points.at, resolved.points.n);
		if (!err || err == -ENOENT)
			skipped += kt_resolved_warn_refused(&resolved, &line->trace.symtab);
	}
	if (!err || err == -ENOENT)
		err = check_parts(update, &resolved) ?: err;
	if (!err && skipped && line->strict)
		err = kt_fail(ENOENT, "--strict: %zu %s skipped; nothing was changed", skipped,
			      skipped == 1 ? "entry was" : "entries were");

	kt_vec_each(point, &resolved.points)
		if (point->state == KT_POINT_LISTED)
			*kt_vec_push(&update->points) = *point;
	if (!err && update->op != KT_EDIT_REMOVE)
		warn_of_silent_probes(line, update);
	kt_resolved_free(&resolved);
	return err;
}

int point_update_send(struct line *line, struct point_update *update)
{
	int err = kernel_open(line) ?:
		  kt_device_update_points(&line->dev, update->op, 0, update->points.at,
					  update->points.n);

	/* The points were listed when the line was checked, and someone has removed them since. */
	return err == -ENOENT && update->op == KT_EDIT_REMOVE ? 0 : err;
}

int use_light_set(struct line *line)
{
	struct point_update update = { .op = KT_EDIT_REPLACE };
	int err;

	kt_list_add_light(&update.list);
	err = point_update_resolve(line, &update) ?: point_update_send(line, &update);
	kt_list_free(&update.list);
	free(update.points.at);
	return err;
}
