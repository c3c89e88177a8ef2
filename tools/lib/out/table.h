/* SPDX-License-Identifier: GPL-2.0-only */
/* Any table as aligned text, CSV or JSON lines. */
#ifndef KT_OUT_TABLE_H
#define KT_OUT_TABLE_H

#include "lib/out/cell.h"

enum kt_table_format {
	KT_TABLE_TEXT,
	KT_TABLE_CSV,		/* one heading row */
	KT_TABLE_JSONL,		/* an object a row, with the headings as keys */
};

/*
 * Text is written row by row, and a cell that is too wide borrows from the
 * padding after it. With KT_TABLE_FIT it waits for kt_table_end() instead, and
 * each column is as wide as it needs.
 */
#define KT_TABLE_FIT		(1 << 0)
#define KT_TABLE_WORDS		(1 << 1)	/* text: escape spaces within cells */
#define KT_TABLE_NO_HEADING	(1 << 2)

struct kt_heading {
	const char *name;
	int width;		/* the least, in text; negative aligns left, as in printf() */
};

/* @name is "text", "csv" or "jsonl". */
bool kt_table_parse_format(const char *name, enum kt_table_format *format);

/* Copies @headings, but not their names. */
struct kt_table *kt_table_begin(struct kt_out *out, enum kt_table_format format,
				const struct kt_heading *headings, size_t count,
				unsigned int flags);
/* Writes the heading row (again), if the format has one. */
void kt_table_heading(struct kt_table *table);
/* One cell for each heading. */
void kt_table_row(struct kt_table *table, const struct kt_cell *cells);
/* Finishes and frees it. Write errors stay in the struct kt_out. */
void kt_table_end(struct kt_table *table);

#endif
