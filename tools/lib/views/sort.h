/* SPDX-License-Identifier: GPL-2.0-only */
/* -S: lines kept in memory, and sorted by a column of the rows that they came from. */
#ifndef KT_VIEWS_SORT_H
#define KT_VIEWS_SORT_H

#include "lib/columns/column.h"

struct sorted_line {
	struct kt_cell key;
	size_t offset;		/* in the sorter's text */
	u32 bytes;
	u32 section;
};

/* Zero it to start. */
struct sorter {
	struct kt_field field;
	bool descending;
	struct kt_out text;
	KT_VEC(struct sorted_line) lines;
};

/* @column may start with - for descending order. */
int sorter_init(struct sorter *sorter, struct kt_names *names, const char *column);
void sorter_free(struct sorter *sorter);

/* What is written to @sorter->text next is @row's line. */
void sorter_add(struct sorter *sorter, const struct kt_row *row, u32 section);
/* By section, then key, with unknown keys last; equal ones keep their order. */
void sorter_sort(struct sorter *sorter);

#endif
