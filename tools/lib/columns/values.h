/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that probes have recorded. */
#ifndef KT_COLUMNS_VALUES_H
#define KT_COLUMNS_VALUES_H

#include "lib/columns/column.h"

/* One value of one row. */
struct kt_named_value {
	const char *name;
	struct kt_cell cell;
	bool is_string;
	bool is_pending;	/* it is the return's to give */
};

/*
 * Gives the row's value number @n, or returns false past the last. Its text is built in
 * @field, which may be of any column.
 */
bool kt_row_value(struct kt_field *field, const struct kt_row *row, u32 n,
		  struct kt_named_value *value);

bool kt_trace_has_values(const struct kt_trace *trace);

/* Keeps a cell of Values: gives its text from malloc(), or NULL if it is unknown. */
static inline char *kt_cell_copy(struct kt_cell values)
{
	return kt_cell_is_text(values) ? kt_format("%.*s", (int)values.bytes, values.text) : NULL;
}

#endif
