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

/* The text of some neighbouring cells, kept to be printed again. A zeroed one is empty. */
struct kt_table_piece {
	s32 owed_before, owed_after;	/* the spaces that were due before and after it */
	u32 bytes;
	char text[112];
};

/*
 * A row of text, without KT_TABLE_FIT, may be written in parts, from left to
 * right. @cells are those of the @count columns from @first on.
 */
void kt_table_part(struct kt_table *table, const struct kt_cell *cells, size_t first, size_t count);
/* The same, and keeps the text in @piece if it fits. */
void kt_table_keep_part(struct kt_table *table, const struct kt_cell *cells, size_t first,
			size_t count, struct kt_table_piece *piece);
/* Writes the same cells again. False if @piece is empty, or would not line up in this row. */
bool kt_table_repeat_part(struct kt_table *table, const struct kt_table_piece *piece);
void kt_table_end_row(struct kt_table *table);

#endif
