/* SPDX-License-Identifier: GPL-2.0-only */
/* Running shell commands from a C test. */
#ifndef KT_SELFTESTS_COMMAND_H
#define KT_SELFTESTS_COMMAND_H

#include <stddef.h>

/* Start with a zeroed one. Both texts end with a NUL, which out_len leaves out. */
struct command {
	char *out;
	char *err;
	size_t out_len;
	int status;	/* as a shell gives it: 128 + N after signal N */
};

/*
 * Run a printf-formatted line with /bin/sh, and return its status. What @cmd held
 * before is freed, so one can serve a whole test. With a NULL @cmd the output goes
 * to the test's log. A failure to start the shell aborts the test.
 */
int command_run(struct command *cmd, const char *fmt, ...) __attribute__((format(printf, 2, 3)));
void command_free(struct command *cmd);

#endif
