// SPDX-License-Identifier: GPL-2.0-only
/* ktracer: choose kernel functions, and start and stop tracing them. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/live/leave_out.h"
#include "line.h"

static int prepare(struct line *line, struct action *action)
{
	int err = 0;

	if (action->ops->flags & ACTION_NEEDS_IDLE && !line->dry_run)
		err = kernel_check_idle(line, action->name);
	if (!err && action->ops->flags & ACTION_STARTS && !line->dry_run)
		err = kernel_check_selection(line);
	if (!err && action->ops->prepare)
		err = action->ops->prepare(line, action);
	return err;
}

static int apply(struct line *line, struct action *action)
{
	const struct action_ops *ops = action->ops;
	int err = 0;

	if (line->dry_run && ops->preview)
		err = ops->preview(line, action);
	else if (!line->dry_run && ops->apply)
		err = previous_save(line, action) ?: ops->apply(line, action);
	/* Keeps our output in order with that of commands and reports. */
	return err ?: kt_out_flush(&line->out);
}

static int each_action(struct line *line, int (*step)(struct line *, struct action *))
{
	kt_vec_each(action, &line->actions) {
		int err = step(line, action);

		if (err)
			return err;
	}
	return 0;
}

int main(int argc, char **argv)
{
	static struct line line = { .dev.fd = -1 };
	int err;

	kt_leave_out_self();
	/* If we inherited SIGCHLD as ignored, we could not get the status of ktracedump. */
	signal(SIGCHLD, SIG_DFL);
	if (line_parse(&line, argc, argv)) {
		kt_warn("%s (see ktracer --help)", kt_error());
		return EXIT_USAGE;
	}
	if (line.run.output_to_stdout)
		kt_out_init(&line.out, STDERR_FILENO, "standard error");
	else
		kt_out_init(&line.out, STDOUT_FILENO, "standard output");
	err = line.inform_only ? 0 : each_action(&line, prepare) ?: each_action(&line, apply);
	if (!err && (fflush(stdout) || ferror(stdout)))
		err = kt_fail_errno("cannot write to standard output");
	if (!err)
		return line.command_status;

	if (!line.failure_shown)
		kt_warn("%s", kt_error());
	return line.failure_status ?: line.run.argv ? EXIT_TRACING_FAILED : EXIT_FAILURE;
}
