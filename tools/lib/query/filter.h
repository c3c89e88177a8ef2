/* SPDX-License-Identifier: GPL-2.0-only */
/* A filter of rows, as given to -f: COL:FLAGS:REGEX. */
#ifndef KT_QUERY_FILTER_H
#define KT_QUERY_FILTER_H

#include <regex.h>

#include "lib/columns/column.h"

struct kt_filter {
	const char *text;	/* as given, and still the caller's */
	char *column;
	bool invert;
	regex_t regex;
};

/* Needs no trace. On failure there is nothing to free. */
int kt_filter_parse(struct kt_filter *filter, const char *text);
void kt_filter_free(struct kt_filter *filter);

/* A filter that has been bound to the columns of one trace. */
struct kt_matcher;

int kt_matcher_new(const struct kt_filter *filter, struct kt_names *names,
		   struct kt_matcher **matcher);
void kt_matcher_free(struct kt_matcher *matcher);
bool kt_matcher_keeps(struct kt_matcher *matcher, const struct kt_row *row);

#endif
