// SPDX-License-Identifier: GPL-2.0-only
/* Resolving the entries of an update to points, and sending those to the module. */
#include "point_update.h"

#include "graph.h"
#include "lib/live/load.h"
#include "probes.h"

struct point_update *point_update_new(struct action *action, enum kt_edit_op op)
{
	action->update = kt_zalloc(1, sizeof(*action->update));
	action->update->op = op;
	return action->update;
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
				      "listed point" : update->point_flags & KT_POINTF_EVENT ?
				      "tracepoint" : "traceable function");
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

/* Has the module set the points' states. Their returns are a question for later. */
static int ask_about_entries(struct line *line, const struct point_update *update,
			     struct kt_resolved *resolved)
{
	struct kt_point *points = kt_zalloc(resolved->points.n, sizeof(*points));
	int err;

	for (size_t i = 0; i < resolved->points.n; i++) {
		points[i].address = resolved->points.at[i].address;
		points[i].offset = resolved->points.at[i].offset;
		points[i].flags = resolved->points.at[i].flags & ~KT_RETURN_FLAGS;
	}
	err = kt_device_update_points(&line->dev, op_to_ask(line, update), KT_EDIT_DRY_RUN, points,
				      resolved->points.n);
	for (size_t i = 0; i < resolved->points.n; i++)
		resolved->points.at[i].state = points[i].state;
	free(points);
	return err;
}

/* Warns of each entry that gives no point. @err is the outcome of resolving them. */
static int check_entries(struct line *line, const struct point_update *update,
			 struct kt_resolved *resolved, int err)
{
	size_t skipped = resolved->skips.n;

	kt_resolved_warn(resolved);
	if (!err && worth_asking(line, update)) {
		err = ask_about_entries(line, update, resolved);
		if (!err || err == -ENOENT)
			skipped += kt_resolved_warn_refused(resolved, &line->trace.symtab);
	}
	if (!err || err == -ENOENT)
		err = check_parts(update, resolved) ?: err;
	if (!err && skipped && line->strict)
		err = kt_fail(ENOENT, "--strict: %zu %s skipped; nothing was changed", skipped,
			      skipped == 1 ? "entry was" : "entries were");
	return err;
}

static int resolve_removal(struct line *line, struct planned_list *before,
			   struct point_update *update, struct kt_resolved *resolved)
{
	int err = kt_list_match(&line->trace.symtab, &update->list, before->points.at,
				before->points.n, resolved);

	err = waiting_resolve_removal(&before->waiting, update, resolved, err);
	err = check_entries(line, update, resolved, err);
	kt_vec_each(point, &resolved->points)
		*kt_vec_push(&update->points) = *point;
	kt_vec_sort(&update->points, kt_point_by_address);
	return err ?: graph_check_removal(before, update);
}

static int resolve_addition(struct line *line, struct planned_list *before,
			    struct point_update *update, struct kt_resolved *resolved)
{
	int err;

	update->filled = graph_fill_empty_list(line, before, update);
	err = kt_list_resolve(&line->resolver, &update->list, resolved);
	err = waiting_resolve_addition(line, update, resolved, err);
	err = check_entries(line, update, resolved, err);
	if (!err && update->filled && !graph_update_has_root(update, resolved))
		err = kt_fail(ENOENT, "none of the roots can be traced; nothing was changed");
	err = err ?: probes_compile(line, resolved) ?: returns_plan(line, before, resolved, update) ?:
	      probes_check(line, before, update);
	if (!err)
		warn_of_silent_probes(line, update);
	return err;
}

int point_update_resolve(struct line *line, struct point_update *update)
{
	struct kt_resolved resolved = {};
	struct planned_list before = {};
	int err = kernel_read_symbols(line);

	if (!err && update->op != KT_EDIT_REPLACE)
		err = planned_list_before(line, update, &before);
	if (!err && update->op == KT_EDIT_REMOVE)
		err = resolve_removal(line, &before, update, &resolved);
	else if (!err)
		err = resolve_addition(line, &before, update, &resolved);
	planned_list_free(&before);
	kt_resolved_free(&resolved);
	return err;
}

/* The list is read afresh, so that a point that has been removed meanwhile does not come back. */
static int send_whole_list(struct line *line, const struct point_update *update)
{
	struct planned_list list = {};
	size_t count = 0;
	int err = planned_list_read(line, &list);

	planned_list_apply(&list, update);
	for_each_listed(point, &list)
		list.points.at[count++] = *point;
	err = err ?: kt_device_update_points(&line->dev, KT_EDIT_REPLACE, 0, list.points.at, count);
	planned_list_free(&list);
	return err;
}

static int send_points(struct line *line, struct point_update *update)
{
	int err;

	if (update->revised.n)
		return send_whole_list(line, update);
	err = kt_device_update_points(&line->dev, update->op, 0, update->points.at, update->points.n);
	/* The points were listed when the line was checked, and someone has removed them since. */
	return err == -ENOENT && update->op == KT_EDIT_REMOVE ? 0 : err;
}

int point_update_send(struct line *line, struct point_update *update)
{
	struct kt_waiting_list before = {};
	int err = waiting_read(line, &before) ?: waiting_send(line, update);

	if (!err) {
		err = send_points(line, update);
		if (err && (update->op != KT_EDIT_ADD || update->waiting.n))
			waiting_restore(line, &before);
	}
	free(before.at);
	return err;
}

int use_light_set(struct line *line)
{
	struct point_update update = { .op = KT_EDIT_REPLACE };
	int err;

	kt_list_add_light(&update.list);
	err = point_update_resolve(line, &update) ?: point_update_send(line, &update);
	kt_list_free(&update.list);
	free(update.points.at);
	return_plan_free(&update.plan);
	return err;
}
