/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A CSV report, by row and column name. A command that fails, a malformed table
 * and a row or column that is not there all abort the test, saying why.
 */
#ifndef KT_SELFTESTS_REPORT_H
#define KT_SELFTESTS_REPORT_H

#include "lib/base/util.h"
#include "command.h"

/* Start with a zeroed one. */
struct report {
	size_t rows;		/* not counting the heading */
	size_t columns;
	KT_VEC(char *) cells;	/* point into cmd.out */
	struct command cmd;	/* cmd.err has the notes */
};

/* Load "ktracedump --format csv OPTIONS" in place of what @report held; gives the rows. */
__printf(2, 3) size_t report_load(struct report *report, const char *options_fmt, ...);
void report_free(struct report *report);

/* An unknown value is "". */
const char *report_text(const struct report *report, size_t row, const char *column);
u64 report_number(const struct report *report, size_t row, const char *column);
/* A column of seconds with a fraction, in nanoseconds. */
u64 report_ns(const struct report *report, size_t row, const char *column);
/* How many rows have @text in @column. */
size_t report_count(const struct report *report, const char *column, const char *text);

#endif
