// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changes to the function list: -I, -a, -m, -z, -R, -L, -r ENTRY, --returns,
 * -S and --stop-when.
 *
 * Each edit of an installed list patches the kernel, so neighbours on the line
 * share one struct edit where they can. The first of them carries it out.
 */
#include <ctype.h>

#include "actions.h"
#include "edit.h"
#include "lib/out/number.h"

static int apply_edit(struct line *line, struct action *action);

struct edit *edit_of(const struct action *action)
{
	return action->ops->apply == apply_edit || action->ops == &free_ops ? action->data : NULL;
}

static struct edit *new_edit(struct action *action, enum kt_edit_op op)
{
	struct edit *edit = kt_zalloc(1, sizeof(*edit));

	edit->op = op;
	action->data = edit;
	return edit;
}

void edit_note_emptied(struct action *action)
{
	new_edit(action, KT_EDIT_REPLACE);
}

static bool can_join(const struct edit *edit, enum kt_edit_op op, u32 traits)
{
	/* A ! entry holds for its whole list, and one of --returns must not undo an -a. */
	if (edit->starts || (edit->parts.n && edit->traits != traits))
		return false;
	return edit->op == op || (edit->op == KT_EDIT_REPLACE && op == KT_EDIT_ADD);
}

/* The edit just before @action, if that can do its work as well; otherwise a new one. */
static struct edit *join_edit(struct line *line, struct action *action, enum kt_edit_op op,
			      u32 traits)
{
	for (size_t i = action - line->actions.at; i--;) {
		struct action *before = &line->actions.at[i];
		struct edit *edit = before->data;

		if (before->ops->apply != apply_edit)
			break;
		if (!edit)
			continue;
		if (can_join(edit, op, traits))
			return edit;
		break;
	}
	return new_edit(action, op);
}

/* ---- Parsing ---- */

static int parse_entries(struct line *line, struct action *action, enum kt_edit_op op, u32 traits,
			 int (*add)(struct kt_list *list, const char *text))
{
	struct edit *edit = join_edit(line, action, op, traits);
	size_t first = edit->list.entries.n;

	if (action->arg[0] == '-')
		return kt_fail(EINVAL, "%s needs an argument, and '%s' looks like an option",
			       action->name, action->arg);
	if (add(&edit->list, action->arg))
		return kt_fail(EINVAL, "%s: %s", action->name, kt_error());
	edit->traits = traits;
	for (size_t i = first; i < edit->list.entries.n; i++)
		edit->list.entries.at[i].flags |= traits;
	*kt_vec_push(&edit->parts) =
		(struct edit_part){ action->name, action->arg, edit->list.entries.n };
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

static int parse_returns(struct line *line, struct action *action)
{
	return parse_entries(line, action, KT_EDIT_ADD, KT_POINTF_RETURNS, kt_list_add_entry);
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
	new_edit(action, KT_EDIT_REPLACE);
	return 0;
}

static int parse_install(struct line *line __maybe_unused, struct action *action)
{
	if (action->arg)
		new_edit(action, KT_EDIT_REPLACE)->starts = true;
	else
		action->ops = &install_only_ops;
	return 0;
}

static int parse_reset(struct line *line __maybe_unused, struct action *action)
{
	struct edit *edit = new_edit(action, KT_EDIT_REPLACE);

	edit->starts = true;
	edit->clears = true;
	edit->from_ftrace = action->ops == &trace_all_ops;
	if (edit->from_ftrace)
		kt_list_add_all(&edit->list);
	else
		kt_list_add_light(&edit->list);
	return 0;
}

/* ---- Preparing ---- */

static int prepare_edit(struct line *line, struct action *action)
{
	struct edit *edit = action->data;

	return edit && edit->list.entries.n ? edit_resolve(line, edit) : 0;
}

static int prepare_install(struct line *line, struct action *action)
{
	struct edit *edit = action->data;
	int err = kt_list_add_file(&edit->list, action->arg);

	if (err)
		return err;
	if (!edit->list.entries.n)
		return kt_fail(ENOENT, "-I %s: the list has no entries; %s", action->arg,
			       "nothing was changed (ktracer -z empties the list)");
	*kt_vec_push(&edit->parts) =
		(struct edit_part){ action->name, action->arg, edit->list.entries.n };
	return edit_resolve(line, edit);
}

/* ---- Applying ---- */

static int send_edit(struct line *line, struct edit *edit)
{
	int err = kernel_open(line) ?:
		  kt_device_edit(&line->dev, edit->op, 0, edit->points.at, edit->points.n);

	/* They were listed when the line was checked, and something has removed them since. */
	return err == -ENOENT && edit->op == KT_EDIT_REMOVE ? 0 : err;
}

/* Goes back to the list in line->trace, and keeps the error that made this necessary. */
static void restore_list(struct line *line)
{
	char *why = kt_strdup(kt_error());
	KT_VEC(struct kt_point) old = {};

	kt_vec_each(point, &line->trace.points)
		if (point->state == KT_POINT_LISTED)
			*kt_vec_push(&old) = *point;
	if (kt_device_edit(&line->dev, KT_EDIT_REPLACE, 0, old.at, old.n))
		kt_warn("cannot restore the earlier list: %s", kt_error());
	kt_set_error("%s", why);
	free(old.at);
	free(why);
}

static int apply_edit(struct line *line, struct action *action)
{
	struct edit *edit = action->data;
	int err;

	if (!edit)
		return 0;
	if (!edit->starts || line->run_pending)
		return send_edit(line, edit);

	err = kernel_read_status(line) ?: kernel_read_points(line) ?: send_edit(line, edit);
	if (err)
		return err;
	/* Clearing cannot be undone, so it comes last. */
	err = control_start(line);
	if (!err && edit->clears && line->trace.status.flags & KT_STATUS_ALLOCATED)
		err = kernel_control(line, KT_CMD_CLEAR, 0);
	if (err)
		restore_list(line);
	return err;
}

static int preview_edit(struct line *line, struct action *action)
{
	static const char * const verbs[] = {
		[KT_EDIT_ADD] = "add",
		[KT_EDIT_REMOVE] = "remove",
		[KT_EDIT_REPLACE] = "replace the list with",
	};
	struct edit *edit = action->data;

	if (!edit)
		return 0;
	if (!line->json)
		kt_out_printf(&line->out, "# would %s %zu point%s\n", verbs[edit->op],
			      edit->points.n, kt_plural(edit->points.n));
	print_points(line, edit->points.at, edit->points.n, false);
	return 0;
}

int edit_list_light_set(struct line *line)
{
	struct edit edit = { .op = KT_EDIT_REPLACE };
	int err;

	kt_list_add_light(&edit.list);
	err = edit_resolve(line, &edit) ?: send_edit(line, &edit);
	kt_list_free(&edit.list);
	free(edit.points.at);
	return err;
}

#define EDIT_OPS(parse_fn, prepare_fn, action_flags) { \
	.parse = (parse_fn), .prepare = (prepare_fn), .apply = apply_edit, \
	.preview = preview_edit, .flags = (action_flags) }

const struct action_ops install_ops = EDIT_OPS(parse_install, prepare_install, ACTION_SETS_UP);
const struct action_ops add_ops = EDIT_OPS(parse_add, prepare_edit, ACTION_SETS_UP);
const struct action_ops add_module_ops = EDIT_OPS(parse_add_module, prepare_edit, ACTION_SETS_UP);
const struct action_ops returns_ops = EDIT_OPS(parse_returns, prepare_edit, ACTION_SETS_UP);
const struct action_ops stop_ops = EDIT_OPS(parse_stop, prepare_edit, ACTION_SETS_UP);
const struct action_ops stop_when_ops = EDIT_OPS(parse_stop_when, prepare_edit, ACTION_SETS_UP);
const struct action_ops remove_ops = EDIT_OPS(parse_remove, prepare_edit, ACTION_SETS_UP);
const struct action_ops empty_ops = EDIT_OPS(parse_empty, prepare_edit, 0);
const struct action_ops trace_all_ops =
	EDIT_OPS(parse_reset, prepare_edit, ACTION_SETS_UP | ACTION_NEEDS_IDLE);
const struct action_ops trace_light_ops =
	EDIT_OPS(parse_reset, prepare_edit, ACTION_SETS_UP | ACTION_NEEDS_IDLE);
