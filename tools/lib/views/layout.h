/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of the records view, whose columns are chosen by -J, -j, -a, -g and -A. */
#ifndef KT_VIEWS_LAYOUT_H
#define KT_VIEWS_LAYOUT_H

#include "lib/out/cellfmt.h"
#include "lib/views/view.h"

/* These only store the options, because the names of counter columns depend on the trace. */
int layout_parse_show(const char *arg);
int layout_parse_hide(const char *arg);
int layout_parse_args(const char *arg);
int layout_parse_globals(const char *arg);
int layout_parse_all(const char *arg);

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

struct layout {
	KT_VEC(struct shown) columns;
	bool tags;		/* -J H */
	struct kt_cell *cells;
	struct kt_table *table;
	KT_VEC(struct segment) segments;	/* of a line of text; none for other formats */
};

/* Call layout_free() even if this fails. */
int layout_init(struct layout *layout, struct kt_report *report);
void layout_free(struct layout *layout);

/* Writes the heading to the report. It may be called again for each section. */
void layout_heading(struct layout *layout, struct kt_report *report);
/* Says where layout_row() writes. */
void layout_direct(struct layout *layout, struct kt_report *report, struct kt_out *out);

/* line.c */
void layout_find_segments(struct layout *layout);
void layout_row(struct layout *layout, const struct kt_row *row);

#endif
