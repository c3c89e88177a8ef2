// SPDX-License-Identifier: GPL-2.0-only
#include "options.h"

#include <getopt.h>
#include <limits.h>

#define NSEC_PER_MSEC		1000000
#define MAX_INTERVAL_SECS	1e9

enum { OPTION_TID = UCHAR_MAX + 1, OPTION_VERSION };

struct options options = { .interval_ns = NSEC_PER_SEC };

static int parse_interval(const char *text)
{
	char *end;
	double secs = strtod(text, &end);

	if (end == text || *end || !(secs >= 0 && secs <= MAX_INTERVAL_SECS))
		return kt_fail(EINVAL, "-T needs seconds, such as 0.5, or 0 for no ticks, not '%s'",
			       text);
	/* Whole milliseconds, once the error of a binary fraction has been rounded away. */
	options.interval_ns = (u64)(secs * NSEC_PER_SEC + 0.5) / NSEC_PER_MSEC * NSEC_PER_MSEC;
	return 0;
}

static int parse_pid(const char *text)
{
	u64 pid;

	if (options.pid)
		return kt_fail(EINVAL, "-p can be given only once");
	if (!kt_parse_u64(text, &pid) || !pid || pid > INT_MAX)
		return kt_fail(EINVAL, "-p needs a process ID, not '%s'", text);
	options.pid = (pid_t)pid;
	return 0;
}

/* @word is the argument that holds the option. */
static int take_option(int option, const char *word)
{
	switch (option) {
	case 'c':
		kt_vec_push(&options.specs)->text = optarg;
		return 0;
	case 'D':
		options.debug = true;
		return 0;
	case 'e':
		options.follow_exec = true;
		return 0;
	case 'f':
		options.follow_fork = true;
		return 0;
	case 'h':
		options.help = true;
		return 0;
	case 'n':
		options.no_header = true;
		return 0;
	case 'N':
		if (!kt_parse_u64(optarg, &options.max_ticks))
			return kt_fail(EINVAL, "-N needs a count of 0 or more, not '%s'", optarg);
		return 0;
	case 'o':
		options.output = optarg;
		return 0;
	case 'p':
		return parse_pid(optarg);
	case 't':
		options.cycles = true;
		return 0;
	case 'T':
		return parse_interval(optarg);
	case 'v':
		options.verbose = true;
		return 0;
	case OPTION_TID:
		options.show_tid = true;
		return 0;
	case OPTION_VERSION:
		options.version = true;
		return 0;
	case ':':
		return kt_fail(EINVAL, "-%c needs an argument", optopt);
	default:
		if (!strncmp(word, "--", 2))
			return kt_fail(EINVAL, "unknown option '%s'", word);
		return kt_fail(EINVAL, "unknown option '-%c'", optopt);
	}
}

static int parse_words(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "tid", no_argument, NULL, OPTION_TID },
		{ "version", no_argument, NULL, OPTION_VERSION },
		{}
	};

	for (;;) {
		const char *word = argv[optind];
		int option = getopt_long(argc, argv, "+:c:DefhnN:o:p:tT:v", long_options, NULL);
		int err;

		if (option < 0)
			break;
		err = take_option(option, word);
		if (err || options.help || options.version)
			return err;
	}
	if (optind < argc)
		options.command = argv + optind;
	if (!options.specs.n)
		return kt_fail(EINVAL, "nothing to count: give events with -c");
	if (options.command && options.pid)
		return kt_fail(EINVAL, "give either a command or -p, not both");
	if (!options.command && !options.pid)
		return kt_fail(EINVAL, "nothing to track: give a command or -p");
	return 0;
}

int options_parse(int argc, char **argv)
{
	if (parse_words(argc, argv)) {
		kt_warn("%s (see cputrack -h)", kt_error());
		return STATUS_USAGE;
	}
	if (options.help || options.version)
		return 0;
	kt_vec_each(spec, &options.specs) {
		int err = spec_parse(spec->text, spec);

		if (err) {
			kt_warn("-c '%.200s': %s (see cputrack -h)", spec->text, kt_error());
			return err == -ENODEV ? STATUS_FAILED : STATUS_USAGE;
		}
	}
	return 0;
}
