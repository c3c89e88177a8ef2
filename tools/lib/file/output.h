/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a trace is written. A regular file is made out of sight, with mode 0600,
 * and gets its name when it is published. The trace that had that name becomes
 * NAME.old, and no other kind of file is ever replaced.
 */
#ifndef KT_FILE_OUTPUT_H
#define KT_FILE_OUTPUT_H

#include "lib/base/util.h"

struct kt_output {
	int fd;
	bool staged;		/* it will be complete when it is published */
	bool has_records;	/* set by the writer */
	char *name;		/* for messages */
	char *target;		/* the name that it will get; NULL once it has that */
	char *temp;		/* its name until then, if it has one */
};

/* Whether @path is "-", or another name for the file or pipe on standard output. */
bool kt_output_is_stdout(const char *path);
/* Fails as kt_output_open() would, but opens and changes nothing. */
int kt_output_check(const char *path);

/* @path "-" is stdout. */
int kt_output_open(struct kt_output *output, const char *path, bool staged);
/* Gives the file its name. Writing may go on. */
int kt_output_publish(struct kt_output *output);
/* Removes the file unless it was published. Returns @err or, if that is 0, its own error. */
int kt_output_close(struct kt_output *output, int err);

#endif
