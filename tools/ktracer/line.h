/* SPDX-License-Identifier: GPL-2.0-only */
/* A command line: its actions, and what they share. */
#ifndef KTRACER_LINE_H
#define KTRACER_LINE_H

#include "lib/list/list.h"
#include "lib/live/device.h"
#include "lib/out/out.h"

#define EXIT_USAGE		2
#define EXIT_TRACING_FAILED	125	/* in place of 1, where a command's status is returned */

struct line;
struct action;

/*
 * A line goes through three passes, each from left to right, and stops at the
 * first error. Only the last one changes anything. Any step may be missing.
 */
struct action_ops {
	/* Checks the argument without looking at the system. A failure is a usage error. */
	int (*parse)(struct line *line, struct action *action);
	/* Reads files, resolves names and has the module check the change in a dry run. */
	int (*prepare)(struct line *line, struct action *action);
	int (*apply)(struct line *line, struct action *action);
	/* Stands in for ->apply with --dry-run. */
	int (*preview)(struct line *line, struct action *action);
	/* Called once the line's run has begun, if the action came before that run. */
	int (*run_begun)(struct line *line, struct action *action);
	u32 flags;

	/* For apply_command(): what it sends, with the action's value. */
	enum kt_command command;
	/* For prepare_setting(): the KT_SET_* of the setting, and how the action changes it. */
	u32 set;
	int (*change)(struct line *line, const struct action *action, struct kt_config *config);
};

#define ACTION_SETS_UP		(1 << 0)	/* precedes the run, wherever it stands */
#define ACTION_NEEDS_IDLE	(1 << 1)	/* refused during another ktracer's run */
#define ACTION_NEEDS_RUN	(1 << 2)	/* means nothing on a line without a run */
#define ACTION_PRINTS		(1 << 3)	/* honours --json */
#define ACTION_REMOVES_POINTS	(1 << 4)	/* which ones is known only when it is applied */
#define ACTION_STARTS		(1 << 5)	/* starts recording */
#define ACTION_CLEARS		(1 << 6)	/* clears the rings on its way */
#define ACTION_DISCARDS		(1 << 7)	/* is a request to clear them */

struct action {
	const struct action_ops *ops;	/* ->parse may replace them */
	const char *name;		/* the option's name, with its dashes */
	const char *arg;		/* NULL if it has none */
	u64 value;			/* for @ops to use */
	struct kt_config *config;	/* the settings that it makes, or NULL */
	struct point_update *update;	/* the change that it makes to the list, or NULL */
};

/* What -g, -w, --, -o and their options ask for. */
struct run_request {
	const char *ended_by;	/* "-g", "-w", "--" or NULL */
	u64 duration_ns;	/* 0: no limit */
	char **argv;		/* NULL: no command */
	bool only_command;	/* select it and its descendants */
	bool all_tasks;
	u32 budget_ppm;		/* 0: none */
	const char *output;
	bool output_to_stdout;
	KT_VEC(char *) report_words;
};

struct line {
	KT_VEC(struct action) actions;
	bool dry_run, strict, json;
	u32 depth;		/* the KT_POINTF_DEPTH() of --depth, or 0 */
	bool inform_only;	/* --help or --version: nothing else happens */
	struct kt_out out;	/* stdout, unless the trace goes there */
	int command_status;	/* the exit status if all goes well */
	int failure_status;	/* the exit status if not, or 0 for the usual one */
	bool failure_shown;	/* the error has already been printed */

	struct run_request run;
	bool run_pending;	/* the line has a run that has not yet begun */

	/* kernel.c fills these when they are first needed. */
	struct kt_device dev;
	struct kt_trace trace;
	struct kt_resolver resolver;
	struct wrapping *wrapping;	/* what wrapping.c has found out so far */

	/* While preparing: the state that the actions so far will leave behind. */
	struct kt_config *planned_config;
	bool changes_selection;	/* the tasks that an earlier -p chose do not decide */
};

/* options.c */
int line_parse(struct line *line, int argc, char **argv);

/* kernel.c */
bool kernel_absent(const struct line *line);
int kernel_open(struct line *line);
int kernel_control(struct line *line, enum kt_command command, u64 value);
int kernel_read_status(struct line *line);
int kernel_read_points(struct line *line);
int kernel_read_symbols(struct line *line);
int kernel_check_idle(struct line *line, const char *option);
int kernel_check_selection(struct line *line);

/* previous.c: saves an unread recording, if @action or a later one would clear it. */
int previous_save(struct line *line, const struct action *action);

#endif
