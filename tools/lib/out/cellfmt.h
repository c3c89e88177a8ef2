/* SPDX-License-Identifier: GPL-2.0-only */
/* The user's printf-like format for one column. It is parsed here, and not given to printf(). */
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

/* Accepts %[-0#+][WIDTH][.PRECISION][l|ll|L]CONVERSION, and nothing else. */
int kt_cellfmt_parse(struct kt_cellfmt *format, const char *text);
/* Returns @cell formatted, perhaps in @buffer. Padding with spaces is left to the table. */
struct kt_cell kt_cellfmt_apply(const struct kt_cellfmt *format, struct kt_cell cell,
				struct kt_out *buffer);

#endif
