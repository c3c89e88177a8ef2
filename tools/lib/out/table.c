// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/table.h"

#include "lib/out/number.h"

#define PAD_STEP	32

struct column {
	const char *name;
	struct kt_out key;	/* JSON: all that comes before the value */
	size_t width;
	bool left;
};

/* A cell that waits for the widths to be known. */
struct held_cell {
	size_t bytes;
	size_t width;
};

struct kt_table {
	struct kt_out *out;
	enum kt_table_format format;
	unsigned int flags;
	struct kt_out text;	/* one cell, or all the held ones */
	KT_VEC(struct held_cell) held;
	size_t count;
	struct column columns[];
};

/* Where a line of text has got to, in terminal columns. */
struct line {
	size_t used;		/* by what is written */
	size_t due;		/* where the next cell should start */
};

bool kt_table_parse_format(const char *name, enum kt_table_format *format)
{
	static const char * const names[] = {
		[KT_TABLE_TEXT] = "text", [KT_TABLE_CSV] = "csv", [KT_TABLE_JSONL] = "jsonl",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i])) {
			*format = i;
			return true;
		}
	}
	return false;
}

/* Pads up to the start of a cell of @width, and gives room for its @bytes there. */
static inline char *start_cell(struct kt_out *out, struct line *line, const struct column *column,
			       size_t width, size_t bytes)
{
	size_t start = line->due, least = line->used + !!line->due, pad;
	char *at;

	if (!column->left && width < column->width)
		start += column->width - width;
	start = KT_MAX(start, least);
	pad = start - line->used;
	line->used = start + width;
	line->due += column->width + 1;

	at = kt_out_reserve(out, pad + bytes + PAD_STEP + KT_NUMBER_ROOM);
	memset(at, ' ', PAD_STEP);
	if (unlikely(pad > PAD_STEP))
		memset(at, ' ', pad);
	return at + pad;
}

static inline void put_measured(struct kt_out *out, struct line *line, const struct column *column,
				const char *text, size_t bytes, size_t width)
{
	out->pos = mempcpy(start_cell(out, line, column, width, bytes), text, bytes);
}

/* Adds @cell to @table->text. */
static struct held_cell measure(struct kt_table *table, struct kt_cell cell)
{
	size_t before = kt_out_length(&table->text), width;

	kt_out_reserve(&table->text, 1);
	if (cell.kind == KT_CELL_TEXT && table->flags & KT_TABLE_WORDS)
		width = kt_out_word(&table->text, cell.text, cell.bytes);
	else
		width = kt_out_cell_text(&table->text, cell);
	return (struct held_cell){ kt_out_length(&table->text) - before, width };
}

/* The common kinds are measured by arithmetic and written in place. */
static void text_row(struct kt_table *table, const struct kt_cell *cells)
{
	const struct column *column = table->columns, *end = column + table->count;
	struct kt_out *out = table->out;
	struct line line = {};

	for (; column < end; column++, cells++) {
		struct held_cell size;
		u64 u = cells->u;
		char *at;

		if (cells->kind == KT_CELL_PLAIN) {
			put_measured(out, &line, column, cells->text, cells->bytes, cells->bytes);
		} else if (cells->kind == KT_CELL_UINT) {
			at = start_cell(out, &line, column, kt_count_digits(u), 0);
			out->pos = kt_put_u64(at, u);
		} else if (cells->kind == KT_CELL_FIXED) {
			at = start_cell(out, &line, column, kt_count_fixed(u, cells->decimals), 0);
			out->pos = kt_put_fixed(at, u, cells->decimals);
		} else if (cells->kind == KT_CELL_HEX) {
			at = start_cell(out, &line, column, kt_count_hex(u), 0);
			out->pos = kt_put_hex(at, u);
		} else if (cells->kind == KT_CELL_BOUND) {
			at = start_cell(out, &line, column, u ? 2 + kt_count_digits(u) : 1, 0);
			out->pos = kt_put_u64(mempcpy(at, "<=", 2) - (u ? 0 : 2), u);
		} else {
			kt_out_reset(&table->text);
			size = measure(table, *cells);
			put_measured(out, &line, column, table->text.buf, size.bytes, size.width);
		}
	}
	kt_out_char(out, '\n');
}

static void hold_row(struct kt_table *table, const struct kt_cell *cells)
{
	for (size_t i = 0; i < table->count; i++) {
		struct held_cell size = measure(table, cells[i]);

		*kt_vec_push(&table->held) = size;
		table->columns[i].width = KT_MAX(table->columns[i].width, size.width);
	}
}

static void write_held_rows(struct kt_table *table)
{
	const char *text = table->text.buf;
	struct line line = {};
	size_t i = 0;

	kt_vec_each(cell, &table->held) {
		put_measured(table->out, &line, &table->columns[i], text, cell->bytes, cell->width);
		text += cell->bytes;
		line.due++;
		if (++i == table->count) {
			kt_out_char(table->out, '\n');
			line = (struct line){};
			i = 0;
		}
	}
}

static void csv_row(struct kt_table *table, const struct kt_cell *cells)
{
	/* Readers take an empty line for no row at all. */
	if (table->count == 1 && cells[0].kind == KT_CELL_UNKNOWN)
		kt_out_str(table->out, "\"\"");
	for (size_t i = 0; i < table->count; i++) {
		if (i)
			kt_out_char(table->out, ',');
		kt_out_cell_csv(table->out, cells[i]);
	}
	kt_out_char(table->out, '\n');
}

static void json_row(struct kt_table *table, const struct kt_cell *cells)
{
	kt_out_char(table->out, '{');
	for (size_t i = 0; i < table->count; i++) {
		const struct kt_out *key = &table->columns[i].key;

		kt_out_bytes(table->out, key->buf, kt_out_length(key));
		kt_out_cell_json(table->out, cells[i]);
	}
	kt_out_str(table->out, "}\n");
}

void kt_table_row(struct kt_table *table, const struct kt_cell *cells)
{
	if (table->format == KT_TABLE_CSV)
		csv_row(table, cells);
	else if (table->format == KT_TABLE_JSONL)
		json_row(table, cells);
	else if (table->flags & KT_TABLE_FIT)
		hold_row(table, cells);
	else
		text_row(table, cells);
}

void kt_table_heading(struct kt_table *table)
{
	struct kt_cell *cells;

	if (table->format == KT_TABLE_JSONL)
		return;
	cells = kt_zalloc(table->count, sizeof(*cells));
	for (size_t i = 0; i < table->count; i++)
		cells[i] = kt_cell_text(table->columns[i].name);
	kt_table_row(table, cells);
	free(cells);
}

struct kt_table *kt_table_begin(struct kt_out *out, enum kt_table_format format,
				const struct kt_heading *headings, size_t count, unsigned int flags)
{
	struct kt_table *table = kt_zalloc(1, sizeof(*table) + count * sizeof(table->columns[0]));

	table->out = out;
	table->format = format;
	table->flags = flags;
	table->count = count;
	for (size_t i = 0; i < count; i++) {
		struct column *column = &table->columns[i];
		size_t name_bytes = strlen(headings[i].name);

		column->name = headings[i].name;
		column->left = headings[i].width < 0;
		column->width = KT_MAX((size_t)abs(headings[i].width), name_bytes);
		kt_out_str(&column->key, i ? "," : "");
		kt_out_json(&column->key, column->name, name_bytes);
		kt_out_char(&column->key, ':');
	}
	if (!(flags & KT_TABLE_NO_HEADING))
		kt_table_heading(table);
	return table;
}

void kt_table_end(struct kt_table *table)
{
	if (!table)
		return;
	write_held_rows(table);
	for (size_t i = 0; i < table->count; i++)
		kt_out_close(&table->columns[i].key);
	kt_out_close(&table->text);
	free(table->held.at);
	free(table);
}
