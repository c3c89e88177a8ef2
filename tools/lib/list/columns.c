// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/columns.h"

#include <ctype.h>

#include "lib/list/pasted.h"
#include "lib/list/words.h"

#define DELIMITERS	"\t,;| "
#define MAX_ROW_LINES	32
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
	bool quoted;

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
	quoted = at[strspn(at, " ")] == '"';
	for (; *at && (*in_quotes || *at != delimiter); at++)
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

/*
 * Gives a copy, from malloc(), of the row that starts at @line. A quoted cell may hold line
 * breaks, and *@more_lines is set to their number. A quote that is never closed holds none.
 */
static char *copy_row(const struct kt_list_columns *columns, const struct kt_reader *reader,
		      const char *line, size_t *more_lines)
{
	const char *end = line + strlen(line);
	bool open = split_row(columns, line).in_quotes;
	size_t count = 0;
	char *text;

	for (; open && end < reader->end && count < MAX_ROW_LINES; count++)
		while (*++end)
			open ^= *end == '"';
	*more_lines = open ? 0 : count;
	if (open)
		return kt_strdup(line);
	text = memcpy(kt_alloc(end - line + 1), line, end - line + 1);
	for (size_t i = 0; i < (size_t)(end - line); i++)
		text[i] = text[i] ?: ' ';
	return text;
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
	size_t best = 0, run_on = 0, more_lines;
	struct row row;
	char *text;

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
	text = copy_row(&found, reader, next, &more_lines);
	row = split_row(&found, text);
	free(text);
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

static bool read_row(struct kt_list_columns *columns, struct kt_reader *reader, const char *text)
{
	struct row row = split_row(columns, text);

	if (columns->after_gap && row.count != columns->count)
		columns->delimiter = 0;
	if (!columns->delimiter || row.count < 2)
		return false;
	if (columns->delimiter == ' ' && (!row.function.start || row.numeric != columns->numeric))
		return false;
	columns->after_gap = false;
	if (row.function.start)
		add_cell(reader, &row);
	else
		kt_reader_add_line(reader);
	return true;
}

/* A first cell may be "#", above row numbers, or a spreadsheet's error such as #N/A or #REF!. */
static bool is_comment(const char *line)
{
	size_t error_bytes;

	if (*line != '#')
		return !strncmp(line, "//", 2);
	error_bytes = strspn(line + 1, "ADEFILMNRUV/0!?");
	return !line[error_bytes + 1] || !strchr("\t,;|", line[error_bytes + 1]);
}

bool kt_list_columns_read(struct kt_list_columns *columns, struct kt_reader *reader)
{
	const char *line = kt_skip_blanks(reader->current);
	struct cell whole = { .start = line, .end = line + strlen(line) };
	size_t more_lines;
	bool is_row;
	char *text;

	if (columns->lines_read_ahead) {
		columns->lines_read_ahead--;
		return true;
	}
	if (is_comment(line))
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
	if (!columns->delimiter)
		return false;
	text = copy_row(columns, reader, reader->current, &more_lines);
	is_row = read_row(columns, reader, text);
	columns->lines_read_ahead = is_row ? more_lines : 0;
	free(text);
	return is_row;
}
