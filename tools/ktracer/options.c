// SPDX-License-Identifier: GPL-2.0-only
/* The table of options, which drives both parsing and --help. */
#include <getopt.h>
#include <stdio.h>

#include "actions.h"
#include "graph.h"

#define HELP_COLUMN	25
#define LONG_OPTION	256

struct option_row {
	const char *name;	/* NULL: a heading */
	const char *arg;	/* NULL: none; in brackets: optional */
	const struct action_ops *ops;
	const char *help;
};

static void print_help(void);

static int parse_help(struct line *line, struct action *action)
{
	if (!strcmp(action->name, "--version"))
		puts("ktracer " KT_VERSION);
	else
		print_help();
	line->inform_only = true;
	return 0;
}

static int parse_mode(struct line *line, struct action *action)
{
	line->json |= !strcmp(action->name, "--json");
	line->strict |= !strcmp(action->name, "--strict");
	line->dry_run |= !strcmp(action->name, "--dry-run");
	return 0;
}

static const struct action_ops help_ops = { .parse = parse_help };
static const struct action_ops mode_ops = { .parse = parse_mode };

static const struct option_row options[] = {
	{ .help = "The function list" },
	{ "-I", "[FILE]", &install_ops,
	  "make FILE (- is stdin) the list, and start;\nwithout FILE, only install the list" },
	{ "-a", "ENTRY", &add_ops, "add a name, glob, module:name, name+offset or 0x address" },
	{ "-m", "MODULE", &add_module_ops, "add a module's functions (globs work)" },
	{ "-e", "[SYSTEM:]NAME", &event_ops, "add tracepoints (globs work)" },
	{ "--probe", "'FUNC ...'", &probe_ops,
	  "add a point that records values, or only some calls:\nFUNC [[NAME=]EXPR]... [if COND]" },
	{ "--returns", "ENTRY", &returns_ops, "add points that record returns too" },
	{ "--graph", "ENTRY", &graph_ops,
	  "record calls and returns only inside these functions;\nwith an empty list, of every function" },
	{ "--depth", "N", &depth_ops, "with --graph: at most N levels below the root" },
	{ "-S", "FUNC", &stop_ops, "add a point that stops recording when it is hit" },
	{ "--stop-when", "'FUNC>5ms'", &stop_when_ops, "add one that stops at a slow return" },
	{ "-r", "N|ENTRY", &remove_ops, "remove and print the N hottest points; remove ENTRY" },
	{ "-z", NULL, &empty_ops, "empty the list" },
	{ "-R", NULL, &trace_all_ops, "clear, and start on every traceable function" },
	{ "-L", NULL, &trace_light_ops,
	  "clear, and start on the light set: system calls,\nswitches, interrupts and idle" },

	{ .help = "Starting and stopping" },
	{ "-b", NULL, &start_ops, "start, allocating and installing as needed" },
	{ "-B", NULL, &start_ops, "the same as -b" },
	{ "-h", NULL, &halt_ops, "halt and uninstall; list, counts and records stay" },
	{ "-U", NULL, &uninstall_ops, "uninstall the list" },
	{ "-A", "N", &allocate_ops, "new rings of at least N records per CPU (65536)" },
	{ "-Z", NULL, &clear_ops, "clear records and counts" },
	{ "-f", NULL, &free_ops, "free everything, and reset every setting" },
	{ "--mark", "TEXT", &mark_ops, "write a marker among the records" },

	{ .help = "Settings, which last until they are changed" },
	{ "-p", "PID|all", &select_ops, "select a process, its threads and future children" },
	{ "-P", "PID", &select_tree_ops, "the same, with the descendants that it has already" },
	{ "--cgroup", "PATH", &cgroup_ops,
	  "select the tasks of a cgroup and those below it,\nnow and as they come and go" },
	{ "--no-cgroup", NULL, &no_cgroup_ops, "select no cgroup" },
	{ "--linear", NULL, &linear_ops, "keep the oldest records, not the newest" },
	{ "--no-linear", NULL, &no_linear_ops, "keep the newest again" },
	{ "--cpus", "LIST", &cpus_ops, "trace only these CPUs, as in 0,2-5; spare the rest" },
	{ "--no-cpus", NULL, &no_cpus_ops, "trace every CPU again" },
	{ "--global", "NAME[:BYTES]", &global_ops, "record a kernel variable too, up to four" },
	{ "--no-global", NULL, &no_global_ops, "record no variables" },
	{ "--locks", NULL, &locks_ops, "track spinlocks, and record each lock and unlock" },
	{ "--no-locks", NULL, &no_locks_ops, "leave spinlocks alone again" },
	{ "--contention", NULL, &contention_ops, "record waits for spinlocks, mutexes and rwsems" },
	{ "--no-contention", NULL, &no_contention_ops, "record no waits for locks" },
	{ "--sched", NULL, &sched_ops, "record task switches, with stacks, and wake-ups" },
	{ "--no-sched", NULL, &no_sched_ops, "record no switches or wake-ups" },
	{ "--profile", "HZ", &profile_ops, "also take samples with stacks, HZ times a second" },
	{ "--no-profile", NULL, &no_profile_ops, "take no timed samples" },
	{ "--sample", "EVENT[/N]", &sample_ops, "also take a sample after every N of EVENT" },
	{ "--no-sample", NULL, &no_sample_ops, "take no samples of events" },
	{ "--pmu", "EVENT,...", &pmu_ops,
	  "read up to six counters into every record, such\nas cycles,instructions,page-faults" },
	{ "--no-pmu", NULL, &no_pmu_ops, "read no counters" },

	{ .help = "Runs: clear, start, wait, halt and report (the light set, if there is no list)" },
	{ "-g", "SECS", &timed_run_ops, "trace for this long" },
	{ "-w", "'CMD'", &shell_run_ops, "trace while a shell command runs" },
	{ "--", "CMD [ARG...]", &command_run_ops, "trace only CMD and its descendants" },
	{ "--all-tasks", NULL, &all_tasks_ops, "trace every task during the run" },
	{ "--budget", "PERCENT", &budget_ops,
	  "keep dropping the hottest points until tracing\n"
	  "costs the busiest CPU no more than this" },
	{ "-D", "'OPTS'", &report_options_ops, "ktracedump options for the report" },
	{ "-o", "FILE", &output_ops,
	  "stream every record to FILE (- is stdout) in place\n"
	  "of the report, until the run ends or Ctrl-C;\nan earlier trace is kept as FILE.old" },

	{ .help = "Looking" },
	{ "-t", NULL, &status_ops, "print the status, settings and losses" },
	{ "--list", NULL, &list_ops, "print the points, hottest first, as a function list" },
	{ "--check", NULL, &check_ops, "say what works here, and how to fix what does not" },

	{ .help = "For the whole line" },
	{ "--json", NULL, &mode_ops, "print the status and points as JSON" },
	{ "--dry-run", NULL, &mode_ops, "resolve and print the points, and change nothing" },
	{ "--strict", NULL, &mode_ops, "fail if any entry is skipped" },
	{ "-?", NULL, &help_ops, "the same as --help" },
	{ "--help", NULL, &help_ops, "print this help" },
	{ "--version", NULL, &help_ops, "print the version" },
};

#define each_option(row) \
	for (const struct option_row *row = options; row < options + ARRAY_SIZE(options); row++)

static void print_help(void)
{
	puts("Usage: ktracer OPTION... [-- CMD [ARG...]]\n"
	     "Trace calls to kernel functions. Options are actions, and apply left to right.");
	each_option(row) {
		int width;

		if (!row->name) {
			printf("\n%s:\n", row->help);
			continue;
		}
		width = printf("  %s %s", row->name, row->arg ?: "");
		printf("%*s", KT_MAX(HELP_COLUMN - width, 1), "");
		for (const char *c = row->help; *c; c++)
			printf("%c%*s", *c, *c == '\n' ? HELP_COLUMN : 0, "");
		putchar('\n');
	}
	puts("\nExamples:\n"
	     "  ktracer -a 'vfs_*' -- ls         what ls calls among these\n"
	     "  ktracer -R; ./bench; ktracer -h  trace everything; ktracedump shows it\n"
	     "\nExit status: 0, 1 on failure, 2 on bad usage. -w and -- give CMD's status,\n"
	     "or 125 if tracing failed. See ktracer(1).");
}

/* What getopt_long() returns for @row. A bare "--" has the code of a dash. */
static int option_code(const struct option_row *row)
{
	return row->name[2] ? LONG_OPTION + (int)(row - options) : row->name[1];
}

static const struct option_row *find_option(int code)
{
	each_option(row)
		if (row->name && option_code(row) == code)
			return row;
	return NULL;
}

static void make_getopt_tables(char *letters, struct option *longs)
{
	letters = stpcpy(letters, "+:");
	each_option(row) {
		int has_arg = !row->arg ? no_argument :
			      row->arg[0] == '[' ? optional_argument : required_argument;

		if (!row->name || option_code(row) == '-' || option_code(row) == '?')
			continue;
		if (row->name[2])
			*longs++ = (struct option){ row->name + 2, has_arg, NULL, option_code(row) };
		else
			letters += sprintf(letters, "%c%.*s", row->name[1], has_arg, "::");
	}
}

static int add_action(struct line *line, const struct option_row *row, const char *arg)
{
	struct action *action = kt_vec_push(&line->actions);

	*action = (struct action){ .ops = row->ops, .name = row->name, .arg = arg };
	return row->ops->parse ? row->ops->parse(line, action) : 0;
}

static int parse_option(struct line *line, int code, char **argv)
{
	bool bad = code == ':' || (code == '?' && optopt != '?');
	const struct option_row *row = find_option(bad ? optopt : code);
	const char *next = argv[optind];

	if (bad && !optopt)
		return kt_fail(EINVAL, "unknown or ambiguous option '%s'", argv[optind - 1]);
	if (!row || (bad && optopt == '-'))
		return kt_fail(EINVAL, "unknown option '-%c'", optopt);
	if (code == ':')
		return kt_fail(EINVAL, "%s needs an argument: %s", row->name, row->arg);
	if (bad)
		return kt_fail(EINVAL, "%s takes no argument", row->name);
	/* getopt_long() takes an optional argument only if it is attached. */
	if (row->arg && !optarg && next && (next[0] != '-' || !next[1]))
		optarg = argv[optind++];
	return add_action(line, row, optarg);
}

static int check_modes(const struct line *line)
{
	bool prints = line->dry_run, acts = false;

	kt_vec_each(action, &line->actions) {
		prints |= !!(action->ops->flags & ACTION_PRINTS);
		acts |= action->ops != &mode_ops;
	}
	if (line->json && !prints)
		return kt_fail(EINVAL, "--json goes with -t, --list, -r N, --check or --dry-run");
	return acts ? 0 : kt_fail(EINVAL, "nothing to do");
}

int line_parse(struct line *line, int argc, char **argv)
{
	struct option longs[ARRAY_SIZE(options) + 1] = {};
	char letters[3 * ARRAY_SIZE(options)];
	int code, err = 0, parsed = optind;

	make_getopt_tables(letters, longs);
	for (; (code = getopt_long(argc, argv, letters, longs, NULL)) >= 0; parsed = optind) {
		err = parse_option(line, code, argv);
		if (err || line->inform_only)
			return err;
	}
	if (optind > parsed) {
		/* getopt_long() has stepped over "--". */
		line->run.argv = argv + optind;
		err = add_action(line, find_option('-'), argv[optind]);
	} else if (optind < argc) {
		err = kt_fail(EINVAL, "unexpected '%s': %s", argv[optind],
			      "a list follows -I, a function -a, and a command --");
	}
	return err ?: check_modes(line) ?: graph_apply_depth(line) ?: run_schedule(line);
}
