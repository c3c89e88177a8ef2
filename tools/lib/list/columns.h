/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables in a function list, of which only the column of functions counts. */
#ifndef KT_LIST_COLUMNS_H
#define KT_LIST_COLUMNS_H

#include "lib/list/reader.h"

/* What the last heading said about the rows below it. Zero it to start. */
struct kt_list_columns {
	char delimiter;		/* It is ' ' if blanks divide the cells, and 0 outside a table. */
	size_t count;
	struct kt_list_column {
		size_t number;	/* Counted from 1, or 0 if the table has no such column. */
		size_t indent;	/* How many characters come before its heading. */
	} function, module;
	bool numeric;		/* The first row holds a number. */
	bool after_gap;		/* A blank line has come since the last row. */
	size_t lines_read_ahead;	/* The last row took this many of the coming lines. */
};

/* Reads the current line if it is the heading or a row of a table, and says whether it was. */
bool kt_list_columns_read(struct kt_list_columns *columns, struct kt_reader *reader);

#endif
