// SPDX-License-Identifier: GPL-2.0-only
/*
 * The options that change the function list: -I, -a, -m, -z, -R, -L, -r ENTRY,
 * -e, --probe, --returns, --graph, -S and --stop-when.
 *
 * Each update of an installed list patches the kernel, so adjacent options share
 * one update where they can. The first of them owns it and carries it out.
 */
#include <ctype.h>

#include "actions.h"
#include "lib/out/number.h"
#include "point_update.h"

static int apply_update(struct line *line, struct action *action);

static bool can_join(const struct point_update *update, enum kt_edit_op op, u32 point_flags)
{
	/* An exclusion applies to its whole update, so one in --returns would undo an -a. */
	if (update->starts || (update->parts.n && update->point_flags != point_flags))
		return false;
	return update->op == op || (update->op == KT_EDIT_REPLACE && op == KT_EDIT_ADD);
}

/* Returns the update just before @action if @action can share it, or else a new one. */
static struct point_update *join_update(struct line *line, struct action *action,
					enum kt_edit_op op, u32 point_flags)
{
	for (size_t i = action - line->actions.at; i--;) {
		struct action *before = &line->actions.at[i];
		struct point_update *update = before->update;

		if (before->ops->apply != apply_update)
			break;
		if (!update)
			continue;
		if (can_join(update, op, point_flags))
			return update;
		break;
	}
	return point_update_new(action, op);
}

/* ---- Parsing ---- */

static int parse_entries(struct line *line, struct action *action, enum kt_edit_op op,
			 u32 point_flags, int (*add)(struct kt_list *list, const char *text))
{
	struct point_update *update = join_update(line, action, op, point_flags);
	size_t first = update->list.entries.n;

	if (action->arg[0] == '-')
		return kt_fail(EINVAL, "%s needs an argument, and '%s' looks like an option",
			       action->name, action->arg);
	if (add(&update->list, action->arg))
		return kt_fail(EINVAL, "%s: %s", action->name, kt_error());
	update->point_flags = point_flags;
	for (size_t i = first; i < update->list.entries.n; i++)
		update->list.entries.at[i].flags |= point_flags;
	*kt_vec_push(&update->parts) =
		(struct update_part){ action->name, action->arg, update->list.entries.n };
	return 0;
}

static int parse_add(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, 0, kt_list_add_entry);
}

static int parse_add_module(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, 0, kt_list_add_module);
}

static int parse_event(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, KT_POINTF_EVENT, kt_list_add_events);
}

static int parse_probe(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, 0, kt_list_add_probe);
}

static int parse_returns(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, KT_POINTF_RETURNS, kt_list_add_entry);
}

static int parse_graph(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, KT_POINTF_RETURNS | KT_POINTF_GRAPH,
			     kt_list_add_entry);
}

static int parse_stop(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, KT_POINTF_STOP, kt_list_add_entry);
}

static int parse_stop_when(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, KT_POINTF_STOP_SLOW, kt_list_add_slow);
}

static int parse_remove(struct line *line, struct action *action)
{
	if (isdigit((unsigned char)action->arg[0]) &&
	    !action->arg[strspn(action->arg, "0123456789")]) {
		action->ops = &remove_hottest_ops;
		return action->ops->parse(line, action);
	}
	return parse_entries(line, action, KT_EDIT_REMOVE, 0, kt_list_add_entry);
}

static int parse_empty(struct line *line __maybe_unused, struct action *action)
{
	point_update_new(action, KT_EDIT_REPLACE);
	return 0;
}

static int parse_install(struct line *line __maybe_unused, struct action *action)
{
	if (action->arg)
		point_update_new(action, KT_EDIT_REPLACE)->starts = true;
	else
		action->ops = &install_only_ops;
	return 0;
}

static int parse_reset(struct line *line __maybe_unused, struct action *action)
{
	struct point_update *update = point_update_new(action, KT_EDIT_REPLACE);

	update->starts = true;
	update->clears = true;
	update->from_ftrace = action->ops == &trace_all_ops;
	if (update->from_ftrace)
		kt_list_add_all(&update->list);
	else
		kt_list_add_light(&update->list);
	return 0;
}

/* ---- Preparing ---- */

static int prepare_update(struct line *line, struct action *action)
{
	struct point_update *update = action->update;

	return update && update->list.entries.n ? point_update_resolve(line, update) : 0;
}

static int prepare_install(struct line *line, struct action *action)
{
	struct point_update *update = action->update;
	int err = kt_list_add_file(&update->list, action->arg);

	if (err)
		return err;
	if (!update->list.entries.n)
		return kt_fail(ENOENT, "-I %s: the list has no entries; %s", action->arg,
			       "nothing was changed (ktracer -z empties the list)");
	*kt_vec_push(&update->parts) =
		(struct update_part){ action->name, action->arg, update->list.entries.n };
	return point_update_resolve(line, update);
}

/* ---- Applying ---- */

/* Goes back to @waiting and the list in line->trace, and keeps the error that made this necessary. */
static void restore_list(struct line *line, struct kt_waiting_list *waiting)
{
	char *why = kt_strdup(kt_error());
	KT_VEC(struct kt_point) old = {};

	kt_vec_each(point, &line->trace.points)
		if (point->state == KT_POINT_LISTED)
			*kt_vec_push(&old) = *point;
	if (waiting_restore(line, waiting) ||
	    kt_device_update_points(&line->dev, KT_EDIT_REPLACE, 0, old.at, old.n))
		kt_warn("cannot restore the earlier list: %s", kt_error());
	kt_set_error("%s", why);
	free(old.at);
	free(why);
}

static int apply_update(struct line *line, struct action *action)
{
	struct point_update *update = action->update;
	struct kt_waiting_list waiting = {};
	int err;

	if (!update)
		return 0;
	if (!update->starts || line->run_pending)
		return point_update_send(line, update);

	err = kernel_read_status(line) ?: kernel_read_points(line) ?: waiting_read(line, &waiting) ?:
	      point_update_send(line, update);
	if (err)
		goto free_waiting;
	/* Clearing cannot be undone, so it comes last. */
	err = control_start(line);
	if (!err && update->clears && line->trace.status.flags & KT_STATUS_ALLOCATED)
		err = kernel_control(line, KT_CMD_CLEAR, 0);
	if (err)
		restore_list(line, &waiting);
free_waiting:
	free(waiting.at);
	return err;
}

static int preview_update(struct line *line, struct action *action)
{
	static const char * const verbs[] = {
		[KT_EDIT_ADD] = "add",
		[KT_EDIT_REMOVE] = "remove",
		[KT_EDIT_REPLACE] = "replace the list with",
	};
	struct point_update *update = action->update;

	if (!update)
		return 0;
	if (!line->json)
		kt_out_printf(&line->out, "# would %s %zu point%s\n", verbs[update->op],
			      update->points.n, kt_plural(update->points.n));
	print_list(line, update->points.at, update->points.n,
		   update->op == KT_EDIT_REMOVE ? &update->unwaited : &update->waiting, update);
	if (!update->revised.n)
		return 0;
	if (!line->json)
		kt_out_printf(&line->out, "# and would change %zu listed point%s\n", update->revised.n,
			      kt_plural(update->revised.n));
	print_points(line, update->revised.at, update->revised.n, update);
	return 0;
}

#define LIST_OPS(parse_fn, prepare_fn, action_flags) { \
	.parse = (parse_fn), .prepare = (prepare_fn), .apply = apply_update, \
	.preview = preview_update, .flags = (action_flags) }
#define RESET_FLAGS	(ACTION_SETS_UP | ACTION_NEEDS_IDLE | ACTION_STARTS | ACTION_CLEARS)

const struct action_ops install_ops =
	LIST_OPS(parse_install, prepare_install, ACTION_SETS_UP | ACTION_STARTS);
const struct action_ops add_ops = LIST_OPS(parse_add, prepare_update, ACTION_SETS_UP);
const struct action_ops add_module_ops = LIST_OPS(parse_add_module, prepare_update, ACTION_SETS_UP);
const struct action_ops event_ops = LIST_OPS(parse_event, prepare_update, ACTION_SETS_UP);
const struct action_ops probe_ops = LIST_OPS(parse_probe, prepare_update, ACTION_SETS_UP);
const struct action_ops returns_ops = LIST_OPS(parse_returns, prepare_update, ACTION_SETS_UP);
const struct action_ops graph_ops = LIST_OPS(parse_graph, prepare_update, ACTION_SETS_UP);
const struct action_ops stop_ops = LIST_OPS(parse_stop, prepare_update, ACTION_SETS_UP);
const struct action_ops stop_when_ops = LIST_OPS(parse_stop_when, prepare_update, ACTION_SETS_UP);
const struct action_ops remove_ops = LIST_OPS(parse_remove, prepare_update, ACTION_SETS_UP);
const struct action_ops empty_ops = LIST_OPS(parse_empty, prepare_update, 0);
const struct action_ops trace_all_ops = LIST_OPS(parse_reset, prepare_update, RESET_FLAGS);
const struct action_ops trace_light_ops = LIST_OPS(parse_reset, prepare_update, RESET_FLAGS);
