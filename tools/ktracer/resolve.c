// SPDX-License-Identifier: GPL-2.0-only
/* From an edit's entries to the points that the kernel will accept. */
#include "actions.h"
#include "edit.h"
#include "lib/base/map.h"
#include "lib/live/load.h"

/* The function list as it is going to be. */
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

static int by_address(const void *a, const void *b)
{
	const struct kt_point *x = a, *y = b;

	return KT_CMP(x->address, y->address) ?: KT_CMP(x->offset, y->offset);
}

/* Picks @edit's points from the list as the earlier edits of the line will leave it. */
static int match_planned(struct line *line, struct edit *edit, struct kt_resolved *resolved)
{
	struct plan plan = {};
	int err = kernel_absent(line) ? 0 : kernel_read_points(line);

	if (err)
		return err;
	kt_vec_each(point, &line->trace.points)
		if (point->state == KT_POINT_LISTED)
			plan_point(&plan, point, KT_POINT_LISTED);
	kt_vec_each(action, &line->actions) {
		struct edit *earlier = edit_of(action);

		if (earlier == edit)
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
	if (plan.points.n)
		qsort(plan.points.at, plan.points.n, sizeof(*plan.points.at), by_address);
	err = kt_list_match(&line->trace.symtab, &edit->list, plan.points.at, plan.points.n,
			    resolved);
	kt_map_free(&plan.index);
	free(plan.points.at);
	return err;
}

/* An option that shares an edit still fails if none of its own entries is of any use. */
static int check_parts(const struct edit *edit, const struct kt_resolved *resolved)
{
	const struct kt_entry *entries = edit->list.entries.at;
	bool *useless = kt_zalloc(edit->list.entries.n, sizeof(*useless));
	size_t at = 0;
	int err = 0;

	kt_vec_each(skip, &resolved->skips)
		useless[skip->entry - entries] = true;
	for (size_t i = 0; i < resolved->points.n; i++)
		useless[resolved->from.at[i] - entries] = true;
	for (size_t i = 0; i < resolved->points.n; i++)
		if (resolved->points.at[i].state == KT_POINT_LISTED)
			useless[resolved->from.at[i] - entries] = false;

	kt_vec_each(part, &edit->parts) {
		bool useful = false;

		for (; at < part->end; at++)
			useful |= !useless[at] || entries[at].exclude;
		if (!useful && !err)
			err = kt_fail(ENOENT, "%s %s matches no %s; nothing was changed",
				      part->option, part->arg, edit->op == KT_EDIT_REMOVE ?
				      "listed point" : "traceable function");
	}
	free(useless);
	return err;
}

/* Either switch silences kprobes that the kernel has accepted, and no module can read them. */
static void warn_of_silent_probes(const struct edit *edit)
{
	bool any = false;

	kt_vec_each(point, &edit->points)
		any |= point->offset || point->flags & (KT_POINTF_RETURNS | KT_POINTF_KPROBE);
	if (any && kt_file_has(KT_KPROBES_SWITCH, "0"))
		kt_warn("kprobes are switched off, and will not be hit; write 1 to %s",
			KT_KPROBES_SWITCH);
	if (any && kt_file_has(KT_FTRACE_SWITCH, "0"))
		kt_warn("ftrace is switched off, so return points may not be hit; %s",
			"use sysctl kernel.ftrace_enabled=1");
}

/* To ask about every function would take a tenth of the time of -R, and tell us nothing. */
static bool worth_asking(const struct line *line, const struct edit *edit)
{
	if (edit->op == KT_EDIT_REMOVE || kernel_absent(line))
		return false;
	return !edit->from_ftrace || line->dry_run || line->strict;
}

/* The kernel holds an addition against the limits along with points that may be gone by then. */
static enum kt_edit_op op_to_ask(const struct line *line, const struct edit *edit)
{
	kt_vec_each(action, &line->actions) {
		const struct edit *earlier = edit_of(action);

		if (earlier == edit)
			break;
		if (action->ops == &remove_hottest_ops || (earlier && earlier->op != KT_EDIT_ADD))
			return KT_EDIT_REPLACE;
	}
	return edit->op;
}

int edit_resolve(struct line *line, struct edit *edit)
{
	struct kt_resolved resolved = {};
	size_t skipped;
	int err = kernel_read_symbols(line);

	if (err)
		return err;
	if (edit->op == KT_EDIT_REMOVE)
		err = match_planned(line, edit, &resolved);
	else
		err = kt_list_resolve(&line->resolver, &edit->list, &resolved);
	kt_resolved_warn(&resolved);
	skipped = resolved.skips.n;

	if (!err && worth_asking(line, edit)) {
		err = kt_device_edit(&line->dev, op_to_ask(line, edit), KT_EDIT_DRY_RUN,
				     resolved.points.at, resolved.points.n);
		if (!err || err == -ENOENT)
			skipped += kt_resolved_warn_refused(&resolved, &line->trace.symtab);
	}
	if (!err || err == -ENOENT)
		err = check_parts(edit, &resolved) ?: err;
	if (!err && skipped && line->strict)
		err = kt_fail(ENOENT, "--strict: %zu %s skipped; nothing was changed", skipped,
			      skipped == 1 ? "entry was" : "entries were");

	kt_vec_each(point, &resolved.points)
		if (point->state == KT_POINT_LISTED)
			*kt_vec_push(&edit->points) = *point;
	if (!err && edit->op != KT_EDIT_REMOVE)
		warn_of_silent_probes(edit);
	kt_resolved_free(&resolved);
	return err;
}
