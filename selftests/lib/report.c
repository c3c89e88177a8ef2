// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "abort.h"
#include "report.h"

/* Unquote the cell at *@text in place and step past it. Returns the character that ended it. */
static char cell_parse(char **text)
{
	char *from = *text, *to = *text, end;

	if (*from == '"') {
		for (from++; *from != '"' || *++from == '"'; from++) {
			if (!*from)
				test_abort("the report ends inside quotes");
			*to++ = *from;
		}
	} else {
		from += strcspn(from, ",\n\"");
		to = from;
	}
	end = *from;
	if (end != ',' && end != '\n')
		test_abort("a cell of the report ends at '%.20s'", from);
	*to = '\0';
	*text = from + 1;
	return end;
}

static void table_parse(struct report *report, char *text)
{
	size_t lines;

	for (lines = 0; *text; lines++) {
		do {
			*kt_vec_push(&report->cells) = text;
		} while (cell_parse(&text) == ',');

		if (!lines)
			report->columns = report->cells.n;
		if (report->cells.n != (lines + 1) * report->columns)
			test_abort("line %zu of the report does not fit its heading", lines + 1);
	}
	if (!lines)
		test_abort("the report has no heading");
	report->rows = lines - 1;
}

size_t report_load(struct report *report, const char *options_fmt, ...)
{
	va_list args;
	char *options;

	va_start(args, options_fmt);
	if (vasprintf(&options, options_fmt, args) < 0)
		test_abort("out of memory");
	va_end(args);

	report_free(report);
	if (command_run(&report->cmd, "ktracedump --format csv %s", options))
		test_abort("ktracedump %s: status %d: %s", options, report->cmd.status,
			   report->cmd.err);
	free(options);
	table_parse(report, report->cmd.out);
	return report->rows;
}

void report_free(struct report *report)
{
	command_free(&report->cmd);
	free(report->cells.at);
	memset(report, 0, sizeof(*report));
}

const char *report_text(const struct report *report, size_t row, const char *column)
{
	if (row >= report->rows)
		test_abort("no row %zu in a report of %zu", row, report->rows);
	for (size_t i = 0; i < report->columns; i++) {
		if (!strcmp(report->cells.at[i], column))
			return report->cells.at[(row + 1) * report->columns + i];
	}
	test_abort("the report has no column %s", column);
}

u64 report_number(const struct report *report, size_t row, const char *column)
{
	return test_number(column, report_text(report, row, column));
}

u64 report_ns(const struct report *report, size_t row, const char *column)
{
	const char *text = report_text(report, row, column);
	char seconds[16], fraction[] = "000000000";
	int len = 0;

	if (sscanf(text, "%10[0-9].%9[0-9]%n", seconds, fraction, &len) != 2 || text[len])
		test_abort("%s is '%s', not a time", column, text);
	for (size_t i = strlen(fraction); i < sizeof(fraction) - 1; i++)
		fraction[i] = '0';
	return strtoull(seconds, NULL, 10) * NSEC_PER_SEC + strtoull(fraction, NULL, 10);
}

size_t report_count(const struct report *report, const char *column, const char *text)
{
	size_t count = 0;

	for (size_t row = 0; row < report->rows; row++)
		count += !strcmp(report_text(report, row, column), text);
	return count;
}
