/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACEDUMP_H
#define KTRACEDUMP_H

#include "lib/views/views.h"

#define EXIT_USAGE	2

/* The command line, except for the options that each view stores itself. */
struct options {
	const char *path;	/* NULL: the live rings */
	char * const *more_paths;
	size_t nr_more_paths;
	bool live;
	bool vmcore;		/* @path is a crash dump */
	const char *save_path;
	KT_VEC(const char *) elf_paths;
	struct kt_query query;
	const char *format;
	const struct kt_view *view;
	const char *value_names;	/* for a dry run, between commas */
	bool dry_run, help, version;
};

/* options.c */
extern struct options options;
extern const struct kt_option common_options[];

int options_parse(int argc, char **argv);
void options_free(void);

/* dump.c: both close @source. */
int dump_save(struct kt_source *source);
int dump_report(struct kt_source *source, struct kt_out *out);

/* dry_run.c */
int dry_run(void);

/* help.c */
void help_print(struct kt_out *out);

#define for_each_option(opt, list) \
	for (const struct kt_option *opt = (list); opt && opt->name; opt++)
#define for_each_view(view) \
	for (const struct kt_view * const *at_ = kt_views, *view; (view = *at_); at_++)

static inline const char *option_dashes(const struct kt_option *option)
{
	return option->name[1] ? "--" : "-";
}

#endif
