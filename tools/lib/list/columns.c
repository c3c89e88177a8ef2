// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/columns.h"

#include <ctype.h>

#include "lib/list/pasted.h"
#include "lib/list/words.h"

#define DELIMITERS	"\t,;| "
#define DECORATION	" \t*" KT_QUOTES

struct cell {
	const char *start, *end;
	size_t number;		/* Counted from 1. */
	size_t indent;		/* In characters. */
};

/* One line, cut into cells. */
struct row {
	size_t count;
	bool numeric;
	bool in_quotes;
	struct cell function, module;	/* ->start is NULL if the row lacks the cell. */
};

/* Moves @cell, which starts as zero, to the next cell of @line. Returns false after the last. */
static bool next_cell(const char *line, char delimiter, struct cell *cell, bool *in_quotes)
{
	const char *at = cell->start ? cell->end + !!*cell->end : line;

	if (cell->start && !*cell->end)
		return false;
	if (delimiter == ' ') {
		at = kt_skip_blanks(at);
		if (!*at)
			return false;
	}
	for (const char *c = cell->start ?: line; c < at; c++)
		cell->indent += (*c & 0xc0) != 0x80;
	cell->start = at;
	cell->number++;
	if (delimiter == ' ') {
		cell->end = at + strcspn(at, " \t");
		return true;
	}
	/* Only a cell that starts with a quote is quoted. */
	for (bool quoted = at[strspn(at, " ")] == '"'; *at && (*in_quotes || *at != delimiter); at++)
		*in_quotes ^= quoted && *at == '"';
	cell->end = at;
	return true;
}

static struct cell trimmed(struct cell cell, const char *padding)
{
	while (cell.start < cell.end && strchr(padding, *cell.start))
		cell.start++;
	while (cell.start < cell.end && strchr(padding, cell.end[-1]))
		cell.end--;
	return cell;
}

static bool cell_is(struct cell cell, const char *word)
{
	size_t bytes = cell.end - cell.start;

	return strlen(word) == bytes && !strncasecmp(cell.start, word, bytes);
}

/* Gives 0 unless @cell is the heading of a column of functions, and more for a surer one. */
static size_t function_rank(struct cell cell)
{
	static const char * const headings[] = {
		"name", "sym", "symbol", "fn", "func", "func_name", "funcname", "function_name",
		"functionname", "function name", "kernel function", "function",
	};

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		if (cell_is(cell, headings[i]))
			return i + 1;
	return 0;
}

static void pick_cell(const struct kt_list_columns *columns, const struct kt_list_column *column,
		      struct cell cell, struct cell *picked)
{
	/* Where blanks divide the cells, some may be empty, so their places count. */
	if (column->number && (columns->delimiter == ' ' ? cell.indent == column->indent :
			       cell.number == column->number))
		*picked = trimmed(cell, " \t\"");
}

static struct row split_row(const struct kt_list_columns *columns, const char *line)
{
	struct cell cell = {}, by_number = {};
	struct row row = {};

	while (next_cell(line, columns->delimiter, &cell, &row.in_quotes)) {
		struct cell bare = trimmed(cell, DECORATION);

		row.numeric |= kt_is_number(bare.start, bare.end);
		pick_cell(columns, &columns->function, cell, &row.function);
		pick_cell(columns, &columns->module, cell, &row.module);
		if (cell.number == columns->function.number)
			by_number = cell;
	}
	row.count = cell.number;
	if (columns->delimiter == ' ' && !row.function.start &&
	    (row.count == columns->count || columns->function.number == 1))
		row.function = by_number;
	return row;
}

/* Whether @line is empty or a rule, such as the one below a heading. */
static bool is_rule(const char *line)
{
	return !line[strspn(line, DELIMITERS "-=+:\"")];
}

/* A heading is known by a cell such as "Function", and by a first row that has the same shape. */
static bool read_heading(struct kt_list_columns *columns, const struct kt_reader *reader,
			 char delimiter)
{
	struct kt_list_columns found = { .delimiter = delimiter };
	const char *next = reader->next;
	bool in_quotes = false;
	struct cell cell = {};
	size_t best = 0, run_on = 0;
	struct row row;

	while (next_cell(reader->current, delimiter, &cell, &in_quotes)) {
		struct cell bare = trimmed(cell, DECORATION);
		size_t rank = function_rank(bare);

		if (kt_is_number(bare.start, bare.end) ||
		    (delimiter == ' ' && cell.end[-1] == ':'))
			return false;
		if (rank > best)
			found.function = (struct kt_list_column){ cell.number, cell.indent };
		if (cell_is(bare, "module"))
			found.module = (struct kt_list_column){ cell.number, cell.indent };
		best = KT_MAX(best, rank);
		run_on += delimiter == ' ' && cell.end[0] == ' ' && islower((u8)cell.end[1]);
	}
	found.count = cell.number;
	/* In a sentence, most words are in lower case and follow a single blank. */
	if (!best || found.count < 2 || (found.count > 2 && run_on * 3 > found.count))
		return false;

	while (is_rule(next) && next + strlen(next) < reader->end)
		next += strlen(next) + 1;
	row = split_row(&found, next);
	found.numeric = row.numeric;
	if (!row.function.start ||
	    (delimiter != ' ' && row.count != found.count && strstr(reader->current, ", ")))
		return false;
	/* With blanks alone, it takes numbers or aligned columns to tell a table from a title. */
	if (delimiter == ' ' && !row.numeric &&
	    (row.count != found.count || !strstr(kt_skip_blanks(reader->current), "  ")))
		return false;
	*columns = found;
	return true;
}

static void add_cell(struct kt_reader *reader, const struct row *row)
{
	struct kt_list *list = reader->list;
	const struct cell *module = &row->module;
	size_t first = list->entries.n;
	char *text = kt_format("%.*s", (int)(row->function.end - row->function.start),
			       row->function.start);

	if (kt_words_read(reader, text) && list->entries.n == first + 1) {
		struct kt_entry *entry = &list->entries.at[first];

		kt_reader_mark_pasted(reader, entry);
		if (!entry->module && module->start && kt_has_letter(module->start, module->end))
			kt_entry_set_module(entry, kt_list_keep(list, kt_format("%.*s",
					    (int)(module->end - module->start), module->start)));
	} else {
		list->entries.n = first;
		if (!kt_pasted_read_frames(reader, text) && !kt_pasted_read_calls(reader, text))
			kt_reader_add_line(reader);
	}
	free(text);
}

static bool has_odd_quotes(const char *line)
{
	bool odd = false;

	for (; *line; line++)
		odd ^= *line == '"';
	return odd;
}

static bool read_row(struct kt_list_columns *columns, struct kt_reader *reader)
{
	struct row row = split_row(columns, reader->current);

	if (columns->after_gap && row.count != columns->count)
		columns->delimiter = 0;
	if (!columns->delimiter || row.count < 2)
		return false;
	if (columns->delimiter == ' ' && (!row.function.start || row.numeric != columns->numeric))
		return false;
	columns->after_gap = false;
	columns->in_quotes = row.in_quotes;
	if (row.function.start)
		add_cell(reader, &row);
	else
		kt_reader_add_line(reader);
	return true;
}

bool kt_list_columns_read(struct kt_list_columns *columns, struct kt_reader *reader)
{
	const char *line = kt_skip_blanks(reader->current);
	struct cell whole = { .start = line, .end = line + strlen(line) };

	if (columns->in_quotes) {
		columns->in_quotes = !has_odd_quotes(line);
		return true;
	}
	/* A column of row numbers may have the heading "#". Any other # starts a comment. */
	if ((line[0] == '#' && (!line[1] || !strchr("\t,;|", line[1]))) || !strncmp(line, "//", 2))
		return false;
	if (columns->delimiter && is_rule(line)) {
		columns->after_gap |= !*line;
		return true;
	}
	/* Below the heading of a single column come ordinary lines of entries. */
	if (cell_is(trimmed(whole, DECORATION), "function"))
		return true;
	if (*kt_name_end(line))
		for (const char *delimiter = DELIMITERS; *delimiter; delimiter++)
			if (strchr(line, *delimiter) && read_heading(columns, reader, *delimiter))
				return true;
	return columns->delimiter && read_row(columns, reader);
}
