/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line. */
#ifndef CPUTRACK_OPTIONS_H
#define CPUTRACK_OPTIONS_H

#include <sys/types.h>

#include "spec.h"

#define STATUS_FAILED	1
#define STATUS_USAGE	2

struct options {
	KT_VEC(struct spec) specs;
	char **command;		/* or NULL, with @pid */
	pid_t pid;
	const char *output;
	u64 interval_ns;	/* 0: no ticks */
	u64 max_ticks;		/* 0: no limit */
	bool debug, follow_exec, follow_fork, no_header, cycles, verbose, show_tid;
	bool help, version;
};

extern struct options options;

/* Fills @options. Returns 0, or an exit status after saying what is wrong. */
int options_parse(int argc, char **argv);
void help_print(void);

#define debug(...) do { if (options.debug) kt_warn("debug: " __VA_ARGS__); } while (0)

#endif
