/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of the records view, whose columns are chosen by -J, -j, -a, -g and -A. */
#ifndef KT_VIEWS_RECORD_TABLE_H
#define KT_VIEWS_RECORD_TABLE_H

#include "lib/out/cellfmt.h"
#include "lib/views/view.h"

/* These only store the options, because the names of counter columns depend on the trace. */
int record_option_show(const char *arg);
int record_option_hide(const char *arg);
int record_option_args(const char *arg);
int record_option_globals(const char *arg);
int record_option_all(const char *arg);

struct shown {
	struct kt_field field;
	struct kt_cellfmt format;
	struct kt_out formatted;
	size_t rank;		/* the order of printing; 0 while hidden */
};

/* Neighbouring columns whose values depend on the same things. */
struct segment {
	struct shown *columns;
	size_t first, count;		/* among the table's columns */
	unsigned int of;		/* KT_COL_OF_*, or 0 */
	struct text_cache *cache;	/* NULL if @of is 0 */
};

struct record_table {
	KT_VEC(struct shown) columns;
	bool tags;		/* -J H */
	struct kt_cell *cells;
	struct kt_table *table;
	KT_VEC(struct segment) segments;	/* of a line of text; none for other formats */
};

/* Call record_table_free() even if this fails. */
int record_table_init(struct record_table *records, struct kt_report *report);
void record_table_free(struct record_table *records);

/* Writes the heading to the report. It may be called again for each section. */
void record_table_heading(struct record_table *records, struct kt_report *report);
/* Says where record_table_row() writes. */
void record_table_direct(struct record_table *records, struct kt_report *report,
			 struct kt_out *out);

/* record_line.c */
void record_table_find_segments(struct record_table *records);
void record_table_row(struct record_table *records, const struct kt_row *row);

#endif
