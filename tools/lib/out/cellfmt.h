/* SPDX-License-Identifier: GPL-2.0-only */
/* A printf-like format from the user, for the cells of one column. printf() never sees it. */
#ifndef KT_OUT_CELLFMT_H
#define KT_OUT_CELLFMT_H

#include "lib/out/cell.h"

#define KT_CELLFMT_MAX	255	/* width and precision */

struct kt_cellfmt {
	char conversion;	/* one of "diuxXofegs"; 0: no format */
	bool left, zeros, alternate, plus;
	int width;		/* 0 if not given */
	int precision;		/* -1 if not given */
};

/* %[-0#+][WIDTH][.PRECISION][l|ll|L]CONVERSION, and nothing else. */
int kt_cellfmt_parse(struct kt_cellfmt *format, const char *text);
/* @cell as text in @buffer, which is reset. Padding with spaces is left to the table. */
struct kt_cell kt_cellfmt_apply(const struct kt_cellfmt *format, struct kt_cell cell,
				struct kt_out *buffer);

#endif
