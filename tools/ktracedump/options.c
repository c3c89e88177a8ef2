// SPDX-License-Identifier: GPL-2.0-only
/* The command line: the common options, and those that each view brings. */
#include <getopt.h>
#include <unistd.h>

#include "ktracedump.h"

/* getopt_long() returns this plus the index of a long option. */
#define LONG_BASE	256

struct options options;

static int parse_vmlinux(const char *arg)
{
	*kt_vec_push(&options.elf_paths) = arg;
	return 0;
}

static int parse_filter(const char *arg)
{
	return kt_query_add_filter(&options.query, arg);
}

static int parse_from(const char *arg)
{
	return kt_edge_parse(&options.query.from, arg);
}

static int parse_to(const char *arg)
{
	return kt_edge_parse(&options.query.to, arg);
}

static int parse_last(const char *arg)
{
	if (!kt_parse_u64(arg, &options.query.last) || !options.query.last)
		return kt_usage_error("--last needs a number from 1 up, not '%s'", arg);
	return 0;
}

const struct kt_option common_options[] = {
	{ "D", NULL, "read the live rings (the default)", .sets = &options.live },
	{ "m", NULL, "read FILE, or else ./vmcore, as an ELF crash dump", .sets = &options.vmcore },
	{ "o", "FILE", "save the source as a trace file, in place of a report",
	  .stores = &options.save_path },
	{ "vmlinux", "FILE", "take symbols from a kernel image or a module",
	  .parse = parse_vmlinux },
	{ "f", "COL:FLAGS:REGEX", "keep matching rows; flags: v inverts, i ignores case",
	  .parse = parse_filter },
	{ "from", "T", "start at AbsSec T, at +T after the first record, or at a marker",
	  .parse = parse_from },
	{ "to", "T", "end there; times take the units ns, us, ms, s, m and h", .parse = parse_to },
	{ "last", "N", "keep the last N rows", .parse = parse_last },
	{ "format", "F", "write one of the formats below", .stores = &options.format },
	{ "dry-run", "NAMES", "check the options, for a trace with these values; read nothing",
	  KT_OPT_OPTIONAL_ARG, .sets = &options.dry_run, .stores = &options.value_names },
	{ "help", NULL, "print this", .sets = &options.help },
	{ "version", NULL, "print the version", .sets = &options.version },
	{}
};

struct parser {
	struct kt_out shorts;
	KT_VEC(struct option) longs;
	KT_VEC(const char *) view_options;	/* the names of those that were given */
	const struct kt_option *selector;
};

static const struct kt_option *find_option(const struct kt_option *list, const char *name)
{
	for_each_option(option, list)
		if (!strcmp(option->name, name))
			return option;
	return NULL;
}

static void declare(struct parser *parser, const struct kt_option *option)
{
	int has_arg = option->flags & KT_OPT_OPTIONAL_ARG ? optional_argument : !!option->arg;
	int code = LONG_BASE + parser->longs.n;

	if (!option->name[1]) {
		kt_out_printf(&parser->shorts, "%s%.*s", option->name, has_arg, "::");
		return;
	}
	kt_vec_each(known, &parser->longs)
		if (!strcmp(known->name, option->name))
			return;
	*kt_vec_push(&parser->longs) = (struct option){ option->name, has_arg, NULL, code };
}

static int select_view(struct parser *parser, const struct kt_view *view,
		       const struct kt_option *option)
{
	const struct kt_option *earlier = parser->selector;

	if (earlier && options.view != view)
		return kt_usage_error("%s%s and %s%s are different reports; choose one",
				      option_dashes(earlier), earlier->name,
				      option_dashes(option), option->name);
	parser->selector = option;
	options.view = view;
	return 0;
}

static int apply(struct parser *parser, const char *name, const char *arg)
{
	const struct kt_option *option = find_option(common_options, name);
	int err = 0;

	if (option)
		return kt_option_apply(option, arg);
	for_each_view(view) {
		option = find_option(view->options, name);
		if (!option)
			continue;
		*kt_vec_push(&parser->view_options) = option->name;
		if (option->flags & KT_OPT_SELECTS)
			err = select_view(parser, view, option);
		err = err ?: kt_option_apply(option, arg);
		if (err)
			break;
	}
	return err;
}

/* @code is ':' or '?'. @word is the argument that getopt_long() has last finished with. */
static int bad_option(int code, const char *word)
{
	char letter[] = { '-', optopt, '\0' };

	if (optopt == '?' || optopt == 'h') {
		options.help = true;
		return 0;
	}
	if (optopt && optopt < LONG_BASE)
		word = letter;
	if (code == ':')
		return kt_usage_error("%s needs an argument; try --help", word);
	if (optopt >= LONG_BASE)
		return kt_usage_error("%.*s takes no argument", (int)strcspn(word, "="), word);
	return kt_usage_error("unknown option %s; try --help", word);
}

/*
 * Catches "--top 5" and "--errors EIO", where the value would be taken for a file. @next is the
 * following word, or NULL.
 */
static int check_detached(const struct option *option, const char *next)
{
	u64 limit;

	if (option->has_arg != optional_argument || optarg || !next || !access(next, F_OK) ||
	    !(kt_parse_limit(next, &limit) || (*next == 'E' && !strpbrk(next, "./"))))
		return 0;
	return kt_usage_error("write --%s=%s, with the equals sign", option->name, next);
}

static int apply_long(struct parser *parser, const struct option *option, const char *next)
{
	return check_detached(option, next) ?: apply(parser, option->name, optarg);
}

static int read_words(struct parser *parser, int argc, char **argv)
{
	const char *shorts = kt_out_string(&parser->shorts);
	int code, err = 0;

	while (!err && (code = getopt_long(argc, argv, shorts, parser->longs.at, NULL)) != -1) {
		if (code == ':' || code == '?')
			err = bad_option(code, argv[optind - 1]);
		else if (code >= LONG_BASE)
			err = apply_long(parser, &parser->longs.at[code - LONG_BASE], argv[optind]);
		else
			err = apply(parser, (char[]){ code, '\0' }, optarg);
	}
	options.path = argv[optind];
	if (options.path) {
		options.more_paths = argv + optind + 1;
		options.nr_more_paths = argc - optind - 1;
	}
	return err;
}

static const struct kt_option *selector_of(const struct kt_view *view)
{
	for_each_option(option, view->options)
		if (option->flags & KT_OPT_SELECTS)
			return option;
	return NULL;
}

static int choose_view(const struct parser *parser)
{
	static char first_format[32];

	if (!options.format) {
		options.view = options.view ?: kt_views[0];
		memcpy(first_format, options.view->formats, strcspn(options.view->formats, " "));
		options.format = first_format;
	}
	for_each_view(view)
		if (!options.view && !selector_of(view) && kt_view_has_format(view, options.format))
			options.view = view;
	if (!options.view)
		return kt_usage_error("unknown format '%s'; --help lists them", options.format);
	if (!kt_view_has_format(options.view, options.format))
		return kt_usage_error("--%s has no format '%s', only: %s", parser->selector->name,
				      options.format, options.view->formats);
	return 0;
}

/* Fails with a list of the reports that take the option @name. */
static int needs_other_view(const char *dashes, const char *name)
{
	struct kt_out views = {};
	int err;

	for_each_view(view) {
		const struct kt_option *selector = selector_of(view);

		if (find_option(view->options, name))
			kt_out_printf(&views, "%s--%s%s", kt_out_length(&views) ? " or " : "",
				      selector ? "" : "format ",
				      selector ? selector->name : view->formats);
	}
	err = kt_usage_error("%s%s needs %s", dashes, name, kt_out_string(&views));
	kt_out_close(&views);
	return err;
}

/* An option that would have no effect is refused, and the user told what it is for. */
static int check_belongs(const struct parser *parser, const char *name)
{
	const char *dashes = name[1] ? "--" : "-";

	if (find_option(options.view->options, name))
		return 0;
	if (parser->selector)
		return kt_usage_error("%s%s does not go with --%s", dashes, name,
				      parser->selector->name);
	if (!find_option(kt_views[0]->options, name))
		return needs_other_view(dashes, name);
	return kt_usage_error("%s%s does not go with --format %s", dashes, name, options.format);
}

static int check_more_paths(void)
{
	if (!options.nr_more_paths)
		return 0;
	if (!options.view || !options.view->takes_several)
		return kt_usage_error("one trace at a time: '%s' comes after '%s'",
				      options.more_paths[0], options.path);
	if (options.vmcore || options.elf_paths.n)
		return kt_usage_error("%s is for one trace, not for several",
				      options.vmcore ? "-m" : "--vmlinux");
	for (size_t i = 0; i < options.nr_more_paths; i++)
		if (!strcmp(options.more_paths[i], "-"))
			return kt_usage_error("standard input must be the first of the files");
	return 0;
}

static int check(const struct parser *parser)
{
	const struct kt_query *query = &options.query;
	int err;

	if (options.live && options.vmcore)
		return kt_usage_error("-D reads the live rings and -m a crash dump; choose one");
	if (options.vmcore && !options.path)
		options.path = "vmcore";
	if (options.live && options.path)
		return kt_usage_error("-D reads the live rings, so it cannot take the file '%s'",
				      options.path);
	if (options.save_path &&
	    (parser->view_options.n || options.format || kt_query_narrows(query)))
		return kt_usage_error("-o saves the whole trace and prints no report; %s",
				      "to keep a report, redirect the output");
	if (query->from.kind == query->to.kind && query->from.ns > query->to.ns)
		return kt_usage_error("--from %s is later than --to %s", query->from.text,
				      query->to.text);
	err = check_more_paths() ?: choose_view(parser);
	kt_vec_each(name, &parser->view_options)
		err = err ?: check_belongs(parser, *name);
	if (!err && options.view->check)
		err = options.view->check(options.format, options.path, &options.query);
	return err;
}

int options_parse(int argc, char **argv)
{
	struct parser parser = {};
	int err;

	kt_out_char(&parser.shorts, ':');
	for_each_option(option, common_options)
		declare(&parser, option);
	for_each_view(view)
		for_each_option(option, view->options)
			declare(&parser, option);
	kt_vec_push(&parser.longs);

	err = read_words(&parser, argc, argv);
	if (!err && !options.help && !options.version)
		err = check(&parser);
	kt_out_close(&parser.shorts);
	free(parser.longs.at);
	free(parser.view_options.at);
	return err;
}

void options_free(void)
{
	kt_query_free(&options.query);
	free(options.elf_paths.at);
}
