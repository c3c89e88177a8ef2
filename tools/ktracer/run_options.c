// SPDX-License-Identifier: GPL-2.0-only
/* The options that make a run: -g, -w, --, -o, -D and --all-tasks. */
#include <unistd.h>

#include "actions.h"
#include "lib/file/output.h"
#include "report.h"
#include "run.h"

#define MAX_SECONDS	1e9

static int claim_run(struct line *line, const struct action *action)
{
	if (line->run.ended_by)
		return kt_fail(EINVAL, "%s and %s each make a run, and a line can have only one",
			       line->run.ended_by, action->name);
	line->run.ended_by = action->name;
	return 0;
}

static int parse_timed_run(struct line *line, struct action *action)
{
	const char *text = action->arg;
	char *end;
	double seconds = strtod(text, &end);

	if (*end || text[strspn(text, "0123456789.")] || seconds <= 0 || seconds > MAX_SECONDS)
		return kt_fail(EINVAL, "-g %s: give a number of seconds, such as 5 or 0.5", text);
	line->run.duration_ns = (u64)(seconds * NSEC_PER_SEC) ?: 1;
	return claim_run(line, action);
}

static int parse_shell_run(struct line *line, struct action *action)
{
	static char *argv[] = { "/bin/sh", "-c", NULL, NULL };

	if (!action->arg[0] || action->arg[0] == '-')
		return kt_fail(EINVAL, "-w needs a shell command");
	argv[2] = (char *)action->arg;
	line->run.argv = argv;
	return claim_run(line, action);
}

static int parse_command_run(struct line *line, struct action *action)
{
	if (!action->arg)
		return kt_fail(EINVAL, "-- needs a command after it");
	line->run.only_command = true;
	return claim_run(line, action);
}

static int parse_output(struct line *line, struct action *action)
{
	const char *path = action->arg;

	if (line->run.output)
		return kt_fail(EINVAL, "-o is given twice, and a run writes one file");
	if (!path[0] || (path[0] == '-' && path[1]))
		return kt_fail(EINVAL, "-o needs a file name, or - for standard output");
	line->run.output = path;
	line->run.output_to_stdout = kt_output_is_stdout(path);
	if (line->run.output_to_stdout && isatty(STDOUT_FILENO))
		return kt_fail(EINVAL, "-o -: a trace is not for a terminal; pipe it to ktracedump -");
	return 0;
}

static int parse_all_tasks(struct line *line, struct action *action __maybe_unused)
{
	line->run.all_tasks = true;
	return 0;
}

static int parse_report_options(struct line *line, struct action *action)
{
	return report_add_words(&line->run, action->arg);
}

const struct action_ops timed_run_ops = { .parse = parse_timed_run, .flags = ACTION_SETS_UP };
const struct action_ops shell_run_ops = { .parse = parse_shell_run, .flags = ACTION_SETS_UP };
const struct action_ops command_run_ops = { .parse = parse_command_run, .flags = ACTION_SETS_UP };
const struct action_ops output_ops = { .parse = parse_output, .flags = ACTION_SETS_UP };
const struct action_ops all_tasks_ops = { .parse = parse_all_tasks, .flags = ACTION_NEEDS_RUN };

const struct action_ops report_options_ops = {
	.parse = parse_report_options,
	.flags = ACTION_NEEDS_RUN,
};

static int check_agreement(const struct line *line, const struct action *action)
{
	const struct run_request *run = &line->run;

	if (action->ops->flags & ACTION_NEEDS_RUN && !line->run_pending)
		return kt_fail(EINVAL, "%s needs a run: -g SECS, -w 'CMD' or -- CMD", action->name);
	if (action->ops == &report_options_ops && run->output)
		return kt_fail(EINVAL, "-D shapes the report, and -o writes a file in its place");
	if (!tasks_selects_some(action))
		return 0;
	if (run->all_tasks)
		return kt_fail(EINVAL, "%s and --all-tasks contradict each other", action->name);
	if (run->only_command)
		return kt_fail(EINVAL, "-- selects its command; to trace %s %s meanwhile, use -w",
			       action->name, action->arg);
	return 0;
}

int run_schedule(struct line *line)
{
	struct action *run;
	size_t place = 0;

	line->run_pending = line->run.ended_by || line->run.output;
	kt_vec_each(action, &line->actions) {
		int err = check_agreement(line, action);

		if (err)
			return err;
		if (action->ops->flags & ACTION_SETS_UP)
			place = action - line->actions.at + 1;
	}
	if (!line->run_pending)
		return 0;

	kt_vec_push(&line->actions);
	run = &line->actions.at[place];
	memmove(run + 1, run, (line->actions.n - 1 - place) * sizeof(*run));
	*run = (struct action){ .ops = &run_ops, .name = "cannot begin a run" };
	return 0;
}
