// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping, rings and markers: one command to the module each. */
#include "actions.h"
#include "point_update.h"

#define HELP_HINT	"-h halts tracing, and ktracer --help lists the options"

int control_start(struct line *line)
{
	return line->run_pending ? 0 : kernel_control(line, KT_CMD_START, 0);
}

static int apply_start(struct line *line, struct action *action __maybe_unused)
{
	return control_start(line);
}

static int apply_install(struct line *line, struct action *action __maybe_unused)
{
	return line->run_pending ? 0 : kernel_control(line, KT_CMD_INSTALL, 0);
}

static int apply_command(struct line *line, struct action *action)
{
	return kernel_control(line, action->ops->command, action->value);
}

/* Whoever types -h alone may well be after help. */
static int apply_halt(struct line *line, struct action *action)
{
	bool alone = line->actions.n == 1;
	int err = kernel_read_status(line);

	if (err)
		return alone ? kt_fail(-err, "%s (" HELP_HINT ")", kt_error()) : err;
	if (alone && !(line->trace.status.flags & (KT_STATUS_ON | KT_STATUS_INSTALLED)))
		kt_warn("nothing was running; " HELP_HINT);
	return apply_command(line, action);
}

const struct action_ops start_ops = {
	.apply = apply_start,
	.flags = ACTION_SETS_UP | ACTION_STARTS,
};

const struct action_ops install_only_ops = { .apply = apply_install, .flags = ACTION_SETS_UP };
const struct action_ops uninstall_ops = { .apply = apply_command, .command = KT_CMD_UNINSTALL };
const struct action_ops halt_ops = { .apply = apply_halt, .command = KT_CMD_UNINSTALL };

/* ---- Rings ---- */

static int parse_allocate(struct line *line __maybe_unused, struct action *action)
{
	if (!kt_parse_u64(action->arg, &action->value) || !action->value ||
	    action->value > KT_MAX_RING_RECORDS)
		return kt_fail(EINVAL, "-A %s: give a number from 1 to the limit of %s",
			       action->arg, "6,000,000 records per CPU");
	return 0;
}

static int prepare_free(struct line *line, struct action *action)
{
	/* Later options must see that the list will be empty. */
	point_update_new(action, KT_EDIT_REPLACE);
	settings_note_reset(line);
	line->changes_selection = true;
	return 0;
}

const struct action_ops allocate_ops = {
	.parse = parse_allocate,
	.prepare = settings_note_rings,
	.apply = apply_command,
	.command = KT_CMD_ALLOCATE,
	.flags = ACTION_SETS_UP | ACTION_NEEDS_IDLE | ACTION_CLEARS,
};

const struct action_ops clear_ops = {
	.apply = apply_command,
	.command = KT_CMD_CLEAR,
	.flags = ACTION_NEEDS_IDLE | ACTION_DISCARDS,
};

const struct action_ops free_ops = {
	.prepare = prepare_free,
	.apply = apply_command,
	.command = KT_CMD_FREE,
	.flags = ACTION_NEEDS_IDLE | ACTION_DISCARDS,
};

/* ---- Markers ---- */

static int parse_mark(struct line *line __maybe_unused, struct action *action)
{
	size_t bytes = strlen(action->arg);

	if (!bytes || bytes > KT_MAX_MARK)
		return kt_fail(EINVAL, "--mark: the text has %zu bytes; give 1 to the limit of %d",
			       bytes, KT_MAX_MARK);
	return 0;
}

/* A run starts by clearing, so a marker that comes before it waits for that. */
static int apply_mark(struct line *line, struct action *action)
{
	return line->run_pending ? 0 : kernel_open(line) ?: kt_device_mark(&line->dev, action->arg);
}

const struct action_ops mark_ops = {
	.parse = parse_mark,
	.apply = apply_mark,
	.run_begun = apply_mark,
	.flags = ACTION_SETS_UP,
};
