// SPDX-License-Identifier: GPL-2.0-only
/* The part of the command line that cpuwalk, llcstat and ktprof have in common. */
#include "lib/sampling/command.h"

#include <stdio.h>
#include <unistd.h>

#include "lib/base/child.h"
#include "lib/file/file.h"
#include "lib/file/output.h"
#include "lib/live/leave_out.h"
#include "lib/pmu/sampler.h"

#define EXIT_USAGE		2
#define EXIT_SAMPLING_FAILED	125	/* in place of 1, when there is a command */
#define MAX_SECONDS		1e9

struct parser {
	const struct kt_sampling_command *command;
	struct kt_sampling sampling;
	bool dry_run;
	bool done;	/* --help or --version has been answered */
};

static void print_help(const struct kt_sampling_command *command)
{
	printf("%s"
	       "  -o FILE               also save the samples, for ktracedump; with -, only that\n"
	       "  --format F            one of: %s\n"
	       "  --dry-run             check the options, and sample nothing\n"
	       "  -h, --help            print this\n"
	       "  --version             print the version\n"
	       "\nIt needs root, and can run beside a function trace. See %s(1).\n",
	       command->help, command->view->formats, command->name);
}

static int parse_format(struct kt_sampling *sampling, const char *format)
{
	if (!kt_view_has_format(sampling->view, format))
		return kt_usage_error("there is no format '%s', only: %s", format,
				      sampling->view->formats);
	sampling->format = format;
	return 0;
}

static int parse_output(struct kt_sampling *sampling, const char *path)
{
	if (!path[0] || (path[0] == '-' && path[1]))
		return kt_usage_error("-o needs a file name, or - for standard output");
	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return kt_usage_error("-o -: a trace is not for a terminal; pipe it on");
	sampling->output = path;
	sampling->output_to_stdout = kt_output_is_stdout(path);
	return 0;
}

static int parse_seconds(struct kt_sampling *sampling, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || text[strspn(text, "0123456789.")] || seconds > MAX_SECONDS)
		return kt_usage_error("'%s' is not a number of seconds, such as 5 or 0.5", text);
	sampling->duration_ns = seconds > 0 ? (u64)(seconds * NSEC_PER_SEC + 0.5) ?: 1 : 0;
	return 0;
}

/* @word is the argument that the option ends, or "" in the middle of one such as -xy. */
static int parse_option(struct parser *parser, int code, const char *word)
{
	switch (code) {
	case 'h':
		print_help(parser->command);
		parser->done = true;
		return 0;
	case KT_SAMPLING_VERSION:
		printf("%s " KT_VERSION "\n", parser->command->name);
		parser->done = true;
		return 0;
	case KT_SAMPLING_DRY_RUN:
		parser->dry_run = true;
		return 0;
	case KT_SAMPLING_FORMAT:
		return parse_format(&parser->sampling, optarg);
	case 'o':
		return parse_output(&parser->sampling, optarg);
	case ':':
		return kt_usage_error("%s needs an argument; try --help", word);
	case '?':
		if (optopt && strncmp(word, "--", 2))
			return kt_usage_error("unknown option -%c; try --help", optopt);
		return kt_usage_error("unknown option %s; try --help", word);
	default:
		return parser->command->option(&parser->sampling, code, optarg);
	}
}

/* Returns the number of words before "--". getopt_long() must not reorder the rest. */
static int split_off_command(struct kt_sampling *sampling, int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--")) {
			sampling->argv = argv + i + 1;
			return i;
		}
	}
	return argc;
}

static int parse(struct parser *parser, int argc, char **argv)
{
	const struct kt_sampling_command *command = parser->command;
	struct kt_sampling *sampling = &parser->sampling;
	int err = 0;

	if (command->takes_command)
		argc = split_off_command(sampling, argc, argv);
	while (!err && !parser->done) {
		int before = optind;
		int code = getopt_long(argc, argv, command->letters, command->options, NULL);

		if (code < 0)
			break;
		err = parse_option(parser, code, optind > before ? argv[optind - 1] : "");
	}
	if (err || parser->done)
		return err;

	if (sampling->argv && !sampling->argv[0])
		return kt_usage_error("-- needs a command after it");
	if (optind < argc)
		err = parse_seconds(sampling, argv[optind]);
	if (err && command->takes_command)
		return kt_usage_error("%s; a command follows --", kt_error());
	if (!err && argc - optind > 1)
		return kt_usage_error("unexpected '%s' after the seconds", argv[optind + 1]);
	if (sampling->argv && optind < argc)
		return kt_usage_error("give SECONDS or a command, not both");
	return err ?: command->plan(sampling);
}

static int print_plan(const struct kt_sampling *sampling)
{
	struct kt_out out;

	kt_out_init(&out, STDOUT_FILENO, "standard output");
	kt_out_str(&out, "Would sample: ");
	kt_out_samplers(&out, &sampling->config);
	kt_out_char(&out, '\n');
	return kt_out_close(&out);
}

static int run(struct parser *parser)
{
	struct kt_sampling *sampling = &parser->sampling;
	int status = sampling->argv ? child_check_command(sampling->argv[0]) : 0, err;

	if (status) {
		kt_warn("%s", kt_error());
		return status;
	}
	err = sampling->output ? kt_output_check(sampling->output) : 0;
	if (!err)
		err = parser->dry_run ? print_plan(sampling) : kt_sampling_run(sampling, &status);
	if (!err)
		return status;
	kt_warn("%s", kt_error());
	return sampling->argv ? EXIT_SAMPLING_FAILED : EXIT_FAILURE;
}

static int flush_answer(void)
{
	if (!fflush(stdout))
		return 0;
	kt_warn("cannot write standard output: %m");
	return EXIT_FAILURE;
}

static int report(const struct kt_sampling *sampling, const char *path)
{
	const struct kt_query everything = {};
	struct kt_report report = { .format = sampling->format };
	struct kt_source *source;
	struct kt_out out;
	int err;

	err = kt_file_open(path, &source) ?: kt_rows_open(source, &everything, &report.rows);
	if (err)
		return err;
	kt_out_init(&out, STDOUT_FILENO, "standard output");
	report.out = &out;
	kt_table_parse_format(report.format, &report.table_format);
	kt_rows_stream_to(report.rows, &out);
	err = kt_rows_outcome(report.rows, sampling->view->run(&report) ?: kt_out_flush(&out));
	kt_rows_close(report.rows);
	err = kt_out_close(&out) ?: err;
	/* A reader that has seen enough is no fault. */
	return err == -EPIPE ? 0 : err;
}

int kt_sampling_main(const struct kt_sampling_command *command, int argc, char **argv)
{
	struct parser parser = {
		.command = command,
		.sampling = {
			.report = report, .view = command->view, .format = "text",
			.duration_ns = command->default_ns,
		},
	};
	int status, err;

	kt_leave_out_self();
	err = parse(&parser, argc, argv);
	if (err) {
		kt_warn("%s", kt_error());
		status = err == -ENODEV ? EXIT_FAILURE : EXIT_USAGE;
	} else {
		status = parser.done ? flush_answer() : run(&parser);
	}
	free(parser.sampling.pids.at);
	return status;
}
