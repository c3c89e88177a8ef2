/* SPDX-License-Identifier: GPL-2.0-only */
/* A command that samples in a private session, and prints one view of what it got. */
#ifndef KT_SAMPLING_COMMAND_H
#define KT_SAMPLING_COMMAND_H

#include <getopt.h>

#include "lib/record/sampling_session.h"
#include "lib/views/view.h"

#define KT_SAMPLING_LETTERS	":ho:"
enum { KT_SAMPLING_FORMAT = 256, KT_SAMPLING_DRY_RUN, KT_SAMPLING_VERSION, KT_SAMPLING_OWN };

/* A command's table of long options, from its own, each followed by a comma. */
#define KT_SAMPLING_OPTIONS(...) ((const struct option[]){ \
	__VA_ARGS__ \
	{ "format", required_argument, NULL, KT_SAMPLING_FORMAT }, \
	{ "dry-run", no_argument, NULL, KT_SAMPLING_DRY_RUN }, \
	{ "version", no_argument, NULL, KT_SAMPLING_VERSION }, \
	{ "help", no_argument, NULL, 'h' }, \
	{} })

/* Any error from its two functions is bad usage, unless it is ENODEV. */
struct kt_sampling_command {
	const char *name;
	const char *help;		/* all but the options that every command has */
	const struct kt_view *view;
	const char *letters;		/* for getopt(): KT_SAMPLING_LETTERS, then its own */
	const struct option *options;
	bool takes_command;
	u64 default_ns;			/* without SECONDS */
	int (*option)(struct kt_sampling *sampling, int code, const char *arg);
	/* After the last option: sets the samplers and the banner. */
	int (*plan)(struct kt_sampling *sampling);
};

/* Gives the exit status. */
int kt_sampling_main(const struct kt_sampling_command *command, int argc, char **argv);

#endif
