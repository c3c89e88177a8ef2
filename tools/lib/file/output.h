/* SPDX-License-Identifier: GPL-2.0-only */
/* A private output file that takes the place of an old one only when it is told to. */
#ifndef KT_FILE_OUTPUT_H
#define KT_FILE_OUTPUT_H

#include "lib/base/util.h"

struct kt_output {
	int fd;
	bool staged;		/* it will be complete when it is published */
	char *name;		/* for messages */
	char *target;		/* while the file is still to be published */
	char *temp;		/* its name until then, if it has one */
};

/* @path "-" is stdout. A regular file stays out of sight until it is published. */
int kt_output_open(struct kt_output *output, const char *path, bool staged);
/* Puts the file in its place. Writing may go on. */
int kt_output_publish(struct kt_output *output);
/* Removes the file unless it was published. Returns @err or, if that is 0, its own. */
int kt_output_close(struct kt_output *output, int err);

#endif
