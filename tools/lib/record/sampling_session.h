/* SPDX-License-Identifier: GPL-2.0-only */
/* A run of samplers in a session of the command's own, which leaves the tracer alone. */
#ifndef KT_RECORD_SAMPLING_SESSION_H
#define KT_RECORD_SAMPLING_SESSION_H

#include "lib/trace/trace.h"

/* What a command line asks for. */
struct kt_sampling {
	/* Prints ->view of the trace at @path, which may be a pipe. */
	int (*report)(const struct kt_sampling *sampling, const char *path);
	const struct kt_view *view;
	const char *format;
	const char *output;		/* NULL: no file */
	bool output_to_stdout;
	u64 duration_ns;		/* 0: until Ctrl-C, or the end of @argv */
	char **argv;			/* NULL: no command */
	KT_VEC(u64) pids;		/* none: all */
	struct kt_config config;	/* its samplers */
	char banner[80];		/* printed once sampling has begun */
	bool banner_is_report;		/* in text it goes to stdout */
};

/* Sets *@status to that of the command, if there is one. */
int kt_sampling_run(struct kt_sampling *sampling, int *status);

#endif
