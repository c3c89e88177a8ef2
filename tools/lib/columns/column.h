/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of the timeline. To add one, write its getter and give it a line in columns.c. */
#ifndef KT_COLUMNS_COLUMN_H
#define KT_COLUMNS_COLUMN_H

#include "lib/rows/names.h"
#include "lib/rows/row.h"
#include "lib/trace/clock.h"

/*
 * The error code for a mistake on the command line, whenever it is found. It gives exit
 * status 2.
 */
#define KT_EUSAGE	EDOM
#define kt_usage_error(...)	kt_fail(KT_EUSAGE, __VA_ARGS__)

/* Returns a usage error, and saves @name in kt_missing_column. */
int kt_no_such_column(const char *name);
extern char kt_missing_column[KT_NAME_LEN];

struct kt_field;

#define KT_COL_DEFAULT	(1 << 0)	/* of a numbered family, only the first */
#define KT_COL_ARGS	(1 << 1)	/* shown by -a */
#define KT_COL_GLOBALS	(1 << 2)	/* shown by -g */
#define KT_COL_TEXT	(1 << 3)	/* not a number */
/* The value depends only on the things listed here, so its text can be cached. */
#define KT_COL_OF_TASK	(1 << 4)	/* the CPU, the ids and the task's name */
#define KT_COL_OF_SITE	(1 << 5)	/* of a call: hook, caller, context and spin depth */
#define KT_COL_OF_ARG	(1 << 6)	/* of an entry: hook, and the argument of the same index */
#define KT_COL_DATA	(1 << 7)	/* a default column in CSV and JSON */

struct kt_column {
	const char *name;
	/*
	 * Returns the column's value. Any text must either be built in @field->text (see
	 * kt_field_start()), or last as long as the trace and have one address for one
	 * meaning.
	 */
	struct kt_cell (*get)(struct kt_field *field, const struct kt_row *row);
	int width;		/* as in struct kt_heading */
	unsigned int flags;	/* KT_COL_* */
	const char *help;
	unsigned int family;	/* if not 0, this many columns: NAME0, NAME1... */
	/* If the trace names the family's members, returns a name, or NULL past the last. */
	const char *(*member_name)(const struct kt_trace *trace, unsigned int index);
	/* Whether it is a default column for this trace, whatever @flags says. Optional. */
	bool (*is_default)(const struct kt_trace *trace);
};

/* In the order in which they print. */
extern const struct kt_column kt_columns[];
extern const size_t kt_nr_columns;

/* One column of one trace, with a buffer of its own. */
struct kt_field {
	const struct kt_column *column;
	unsigned int index;	/* in its family */
	char name[KT_NAME_LEN];
	struct kt_names *names;
	struct kt_trace *trace;
	struct kt_out text;
	struct kt_clock_cache clock;
	void *cache;		/* the getter's own, from malloc() */
};

/* False if the trace has no such member of the family. */
bool kt_field_init(struct kt_field *field, struct kt_names *names, const struct kt_column *column,
		   unsigned int index);
/* Ignores case. A dot may stand for a counter's colon or comma, which options cannot hold. */
bool kt_field_is(const struct kt_field *field, const char *name);
/* By name, in any case. KT_EUSAGE if there is none. */
int kt_field_find(struct kt_field *field, struct kt_names *names, const char *name);
void kt_field_free(struct kt_field *field);

/* Valid until the next call for this field. */
static inline struct kt_cell kt_field_get(struct kt_field *field, const struct kt_row *row)
{
	return field->column->get(field, row);
}

/* Whether the next call overwrites @cell's text. If not, its ->u and ->kind identify the value. */
static inline bool kt_field_is_fleeting(const struct kt_field *field, struct kt_cell cell)
{
	return kt_cell_is_text(cell) && cell.text == field->text.buf;
}

/* For getters: write to what kt_field_start() gives, and return kt_field_finish(). */
static inline struct kt_out *kt_field_start(struct kt_field *field)
{
	kt_out_reset(&field->text);
	kt_out_reserve(&field->text, 1);
	return &field->text;
}

static inline struct kt_cell kt_field_finish(struct kt_field *field)
{
	return kt_cell_bytes(field->text.buf, kt_out_length(&field->text));
}

#endif
