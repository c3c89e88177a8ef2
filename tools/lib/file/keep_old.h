/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of the file that a new trace replaces. */
#ifndef KT_FILE_KEEP_OLD_H
#define KT_FILE_KEEP_OLD_H

#include "lib/base/util.h"

/* In rising order of how much would be lost with the file. */
enum kt_file_worth {
	KT_WORTH_NOTHING,	/* missing, or of size 0 */
	KT_WORTH_NO_RECORDS,
	KT_WORTH_FAILED_RUN,	/* it has records, but is cut, damaged, or marked as failed */
	KT_WORTH_GOOD,
	KT_WORTH_NOT_A_TRACE,
};

/* Returns an enum kt_file_worth, or an error. A symbolic link is not a trace. */
int kt_file_worth(const char *path);

/* Fails if replacing @path would destroy something other than a trace. */
int kt_keep_old_check(const char *path);
/* Checks again, and renames the trace at @path to @path.old unless that holds a better one. */
int kt_keep_old(const char *path);

#endif
