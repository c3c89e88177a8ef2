// SPDX-License-Identifier: GPL-2.0-only
/* The default view: a line for each record, as a timeline, by CPU, or sorted. */
#include "lib/out/number.h"
#include "lib/out/sorter.h"
#include "lib/out/spill.h"
#include "lib/views/record_table.h"
#include "lib/views/views.h"

#define SORT_MEMORY_BYTES	(32 << 20)

static const char *sort_column;
static bool per_cpu, no_records, list_points;

struct printer {
	struct kt_report *report;
	struct record_table table;
	bool text;
	struct kt_out line;	/* holds a row that is not printed at once */
	struct kt_field sort_key;
	u64 *cpu_rows;
};

static void mark_gap(struct printer *printer, struct kt_out *out, u32 cpu, u64 lost)
{
	if (lost && printer->text)
		kt_out_printf(out, "%c gap on CPU %u: %s record%s missing\n",
			      printer->table.tags ? 'C' : '#', cpu, kt_human_count(lost),
			      kt_plural(lost));
}

static void mark_last_gap(struct printer *printer, u32 cpu)
{
	struct kt_report *report = printer->report;

	mark_gap(printer, report->out, cpu, kt_rows_lost_after(report->rows, cpu));
}

static int print_timeline(struct printer *printer)
{
	struct kt_report *report = printer->report;
	const struct kt_row *row;
	int got;

	record_table_heading(&printer->table, report);
	record_table_direct(&printer->table, report, report->out);
	while ((got = kt_rows_next(report->rows, &row)) > 0) {
		/* Not earlier, because the search for the first row may need a progress line. */
		if (unlikely(report->rows->nr_given == 1))
			kt_rows_stream_to(report->rows, report->out);
		if (unlikely(row->lost_before))
			mark_gap(printer, report->out, row->cpu, row->lost_before);
		record_table_row(&printer->table, row);
	}
	for (u32 cpu = 0; !got && cpu < KT_MAX_CPUS; cpu++)
		mark_last_gap(printer, cpu);
	return got;
}

/* CSV and JSON stay one table, with the rows of each CPU together. */
static void start_section(struct printer *printer, u32 cpu, bool first)
{
	u64 count = printer->cpu_rows[cpu];

	if (!printer->text)
		return;
	if (!first)
		kt_report_note(printer->report, "%s", "");
	kt_report_note(printer->report, "CPU %u: %s record%s", cpu, kt_human_count(count),
		       kt_plural(count));
	record_table_heading(&printer->table, printer->report);
}

static int print_per_cpu(struct printer *printer)
{
	struct kt_pile *piles = kt_zalloc(KT_MAX_CPUS, sizeof(*piles));
	struct kt_spill *spill = kt_spill_new();
	struct kt_report *report = printer->report;
	struct kt_out *line = &printer->line;
	const struct kt_row *row;
	bool first = true;
	int err;

	record_table_direct(&printer->table, report, line);
	while ((err = kt_rows_next(report->rows, &row)) > 0) {
		kt_out_reset(line);
		mark_gap(printer, line, row->cpu, row->lost_before);
		record_table_row(&printer->table, row);
		printer->cpu_rows[row->cpu]++;
		err = kt_spill_add(spill, &piles[row->cpu], line->buf, kt_out_length(line));
		if (err)
			break;
	}
	if (!err && !printer->text)
		record_table_heading(&printer->table, report);
	for (u32 cpu = 0; !err && cpu < KT_MAX_CPUS; cpu++) {
		if (!printer->cpu_rows[cpu])
			continue;
		start_section(printer, cpu, first);
		first = false;
		err = kt_spill_take_all(spill, &piles[cpu], report->out);
		mark_last_gap(printer, cpu);
	}
	kt_spill_free(spill);
	free(piles);
	return err;
}

static int sort_rows(struct printer *printer, struct kt_sorter *sorter)
{
	struct kt_out *line = &printer->line;
	const struct kt_row *row;
	int err = 0;

	record_table_direct(&printer->table, printer->report, line);
	while (!err && (err = kt_rows_next(printer->report->rows, &row)) > 0) {
		kt_out_reset(line);
		record_table_row(&printer->table, row);
		printer->cpu_rows[row->cpu]++;
		err = kt_sorter_add(sorter, &(struct kt_sorter_line){
			.key = kt_field_get(&printer->sort_key, row),
			.text = line->buf,
			.bytes = kt_out_length(line),
			.section = per_cpu ? row->cpu : 0,
		});
	}
	return err ?: kt_sorter_finish(sorter);
}

static int print_sorted(struct printer *printer)
{
	struct kt_sorter *sorter = kt_sorter_new(*sort_column == '-', SORT_MEMORY_BYTES);
	struct kt_report *report = printer->report;
	const struct kt_sorter_line *line;
	int err = sort_rows(printer, sorter);
	u32 section = KT_MAX_CPUS;

	if (!err && (!per_cpu || !printer->text))
		record_table_heading(&printer->table, report);
	while (!err && (err = kt_sorter_next(sorter, &line)) > 0) {
		if (per_cpu && line->section != section)
			start_section(printer, line->section, section == KT_MAX_CPUS);
		section = line->section;
		kt_out_bytes(report->out, line->text, line->bytes);
		err = report->out->error ? kt_out_flush(report->out) : 0;
	}
	kt_sorter_free(sorter);
	return err;
}

static int print_report(struct printer *printer)
{
	struct kt_report *report = printer->report;
	int err = 0;

	if (!printer->table.columns.n && !no_records)
		return kt_usage_error("every column is hidden; show one with -J COL");
	report->tags = printer->table.tags;
	kt_report_begin(report);
	if (!no_records && sort_column)
		err = print_sorted(printer);
	else if (!no_records)
		err = per_cpu ? print_per_cpu(printer) : print_timeline(printer);
	err = err ?: kt_report_end(report);
	if (err)
		return err;

	if (list_points)
		points_print(report);
	else if (no_records && !printer->text)
		kt_report_cpus(report, report->out);
	return 0;
}

static int run(struct kt_report *report)
{
	struct printer printer = {
		.report = report,
		.text = report->table_format == KT_TABLE_TEXT,
		.cpu_rows = kt_zalloc(KT_MAX_CPUS, sizeof(*printer.cpu_rows)),
	};
	int err = record_table_init(&printer.table, report);

	if (!err && sort_column)
		err = kt_field_find(&printer.sort_key, &report->rows->names,
				    sort_column + (*sort_column == '-'));
	if (!err)
		err = print_report(&printer);
	record_table_free(&printer.table);
	kt_field_free(&printer.sort_key);
	kt_out_close(&printer.line);
	free(printer.cpu_rows);
	return err;
}

static int check(const char *format, const char *path __maybe_unused, const struct kt_query *query)
{
	if (list_points && !no_records && strcmp(format, "text"))
		return kt_usage_error("%s holds one table, so -F needs -N with it", format);
	if (no_records && (sort_column || kt_query_narrows(query)))
		return kt_usage_error("-N prints totals of the whole trace, so it takes no %s",
				      sort_column ? "-S" : "filter or window; --top does");
	return 0;
}

static const struct kt_option record_options[] = {
	{ "J", "COL[%FMT]", "show a column; -J H tags each line for awk",
	  .parse = record_option_show },
	{ "j", "COL", "hide a column; -j0 hides all", .parse = record_option_hide },
	{ "a", NULL, "show the arguments", .parse = record_option_args },
	{ "g", NULL, "show the globals", .parse = record_option_globals },
	{ "A", NULL, "show every column", .parse = record_option_all },
	{ "S", "[-]COL", "sort by a column; with -, largest first", .stores = &sort_column },
	{ "per-cpu", NULL, "one section for each CPU, in place of the timeline", .sets = &per_cpu },
	{ "N", NULL, "leave out the records", .sets = &no_records },
	{ "F", NULL, "print the function list", .sets = &list_points },
	{}
};

const struct kt_view kt_records_view = {
	.options = record_options,
	.formats = KT_TABLE_FORMATS,
	.check = check,
	.run = run,
};
