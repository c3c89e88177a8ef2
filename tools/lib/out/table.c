// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/table.h"

#include "lib/out/number.h"

#define PAD_STEP	32

struct column {
	const char *name;
	struct kt_out key;	/* for JSON: the comma, the quoted name and the colon */
	size_t width;
	bool left;
};

/* The size of a cell's text, once it is escaped. */
struct cell_size {
	size_t bytes;
	size_t width;
};

struct kt_table {
	struct kt_out *out;
	enum kt_table_format format;
	unsigned int flags;
	struct kt_out text;	/* one cell, or all the pending ones */
	KT_VEC(struct cell_size) pending;	/* with KT_TABLE_FIT: every cell so far */
	ssize_t owed;		/* as in struct line, between the parts of a row */
	struct kt_out piece;
	size_t count;
	struct column columns[];
};

/* Where a line of text has got to. */
struct line {
	struct kt_out *out;
	char *at;		/* a copy of @out->pos that can stay in a register */
	ssize_t owed;		/* spaces before the next column; an overlong cell lowers it */
	ssize_t least;		/* the fewest spaces before the next cell */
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

static inline struct line start_line(struct kt_out *out)
{
	return (struct line){ .out = out, .at = out->pos };
}

static inline void end_line(struct line *line)
{
	line->out->pos = line->at;
	kt_out_char(line->out, '\n');
}

/* Pads up to the start of a cell of @width, and gives room for a number or @bytes there. */
static __always_inline char *start_cell(struct line *line, const struct column *column,
					ssize_t width, size_t bytes)
{
	ssize_t spare = (ssize_t)column->width - width;
	ssize_t wanted = line->owed + (column->left || spare < 0 ? 0 : spare);
	ssize_t pad = KT_MAX(wanted, line->least);
	size_t room = pad + bytes + PAD_STEP + KT_NUMBER_ROOM;

	line->owed += spare + 1 - pad;
	line->least = 1;
	if (unlikely((size_t)(line->out->end - line->at) <= room)) {
		line->out->pos = line->at;
		line->at = kt_out_reserve(line->out, room);
	}
	memset(line->at, ' ', PAD_STEP);
	if (unlikely(pad > PAD_STEP))
		memset(line->at, ' ', pad);
	return line->at + pad;
}

static __always_inline void put_measured(struct line *line, const struct column *column,
					 const char *text, size_t bytes, size_t width)
{
	line->at = mempcpy(start_cell(line, column, width, bytes), text, bytes);
}

/* @scale is 10 to the power of @decimals. */
static __always_inline void put_fixed(struct line *line, const struct column *column, u64 value,
				      unsigned int decimals, u64 scale)
{
	u64 whole = value / scale;
	unsigned int digits = kt_count_digits(whole);
	char *at = kt_put_digits(start_cell(line, column, digits + 1 + decimals, 0), whole, digits);

	*at = '.';
	line->at = kt_put_digits(at + 1, value - whole * scale, decimals);
}

/* Adds @cell to @table->text. */
static struct cell_size measure(struct kt_table *table, struct kt_cell cell)
{
	size_t before = kt_out_length(&table->text), width;

	kt_out_reserve(&table->text, 1);
	if (cell.kind == KT_CELL_TEXT && table->flags & KT_TABLE_WORDS)
		width = kt_out_word(&table->text, cell.text, cell.bytes);
	else
		width = kt_out_cell_text(&table->text, cell);
	return (struct cell_size){ kt_out_length(&table->text) - before, width };
}

/* The common kinds are measured by arithmetic and written in place. */
static void put_cells(struct kt_table *table, struct kt_out *out, const struct kt_cell *cells,
		      size_t first, size_t count)
{
	const struct column *column = table->columns + first, *end = column + count;
	struct line line = { out, out->pos, table->owed, !!first };

	for (; column < end; column++, cells++) {
		struct cell_size size;
		unsigned int digits;
		u64 u = cells->u;
		char *at;

		if (cells->kind == KT_CELL_PLAIN) {
			put_measured(&line, column, cells->text, cells->bytes, cells->bytes);
		} else if (cells->kind == KT_CELL_UINT) {
			digits = kt_count_digits(u);
			line.at = kt_put_digits(start_cell(&line, column, digits, 0), u, digits);
		} else if (cells->kind == KT_CELL_FIXED) {
			/* Seconds and microseconds are in every record. Constants spare a division. */
			if (cells->decimals == 9)
				put_fixed(&line, column, u, 9, 1000000000);
			else if (cells->decimals == 3)
				put_fixed(&line, column, u, 3, 1000);
			else
				put_fixed(&line, column, u, cells->decimals,
					  kt_powers_of_10[cells->decimals]);
		} else if (cells->kind == KT_CELL_HEX) {
			line.at = kt_put_hex(start_cell(&line, column, kt_count_hex(u), 0), u);
		} else if (cells->kind == KT_CELL_BOUND) {
			digits = kt_count_digits(u);
			at = start_cell(&line, column, digits + 2 * !!u, 0);
			at[0] = '<';
			at[1] = '=';
			line.at = kt_put_digits(at + 2 * !!u, u, digits);
		} else if (cells->kind == KT_CELL_UNKNOWN) {
			put_measured(&line, column, "-", 1, 1);
		} else {
			kt_out_reset(&table->text);
			size = measure(table, *cells);
			put_measured(&line, column, table->text.buf, size.bytes, size.width);
		}
	}
	out->pos = line.at;
	table->owed = line.owed;
}

void kt_table_part(struct kt_table *table, const struct kt_cell *cells, size_t first, size_t count)
{
	put_cells(table, table->out, cells, first, count);
}

void kt_table_keep_part(struct kt_table *table, const struct kt_cell *cells, size_t first,
			size_t count, struct kt_table_piece *piece)
{
	size_t bytes;

	piece->owed_before = table->owed;
	kt_out_reset(&table->piece);
	put_cells(table, &table->piece, cells, first, count);
	piece->owed_after = table->owed;
	bytes = kt_out_length(&table->piece);
	piece->bytes = bytes <= sizeof(piece->text) ? bytes : 0;
	memcpy(piece->text, table->piece.buf, piece->bytes);
	kt_out_bytes(table->out, table->piece.buf, bytes);
}

bool kt_table_repeat_part(struct kt_table *table, const struct kt_table_piece *piece)
{
	struct kt_out *out = table->out;

	if (unlikely(!piece->bytes || piece->owed_before != table->owed))
		return false;
	memcpy(kt_out_reserve(out, sizeof(piece->text)), piece->text, sizeof(piece->text));
	out->pos += piece->bytes;
	table->owed = piece->owed_after;
	return true;
}

void kt_table_end_row(struct kt_table *table)
{
	table->owed = 0;
	kt_out_char(table->out, '\n');
}

static void text_row(struct kt_table *table, const struct kt_cell *cells)
{
	kt_table_part(table, cells, 0, table->count);
	kt_table_end_row(table);
}

static void add_pending_row(struct kt_table *table, const struct kt_cell *cells)
{
	for (size_t i = 0; i < table->count; i++) {
		struct cell_size size = measure(table, cells[i]);

		*kt_vec_push(&table->pending) = size;
		table->columns[i].width = KT_MAX(table->columns[i].width, size.width);
	}
}

static void write_pending_rows(struct kt_table *table)
{
	const char *text = table->text.buf;
	struct line line = start_line(table->out);
	size_t i = 0;

	kt_vec_each(cell, &table->pending) {
		put_measured(&line, &table->columns[i], text, cell->bytes, cell->width);
		text += cell->bytes;
		line.owed++;
		if (++i == table->count) {
			end_line(&line);
			line = start_line(table->out);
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
		add_pending_row(table, cells);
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
	write_pending_rows(table);
	for (size_t i = 0; i < table->count; i++)
		kt_out_close(&table->columns[i].key);
	kt_out_close(&table->text);
	kt_out_close(&table->piece);
	free(table->pending.at);
	free(table);
}
