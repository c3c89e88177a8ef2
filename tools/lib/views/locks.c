// SPDX-License-Identifier: GPL-2.0-only
/* --locks: hold times and waits, by lock and by the function that asked for it. */
#include "lib/out/number.h"
#include "lib/views/lock_tally.h"
#include "lib/views/views.h"

#define DEFAULT_LIMIT	20

static u64 limit = DEFAULT_LIMIT;

/* What a trace must have for a column to be shown in text. */
enum need { ALWAYS, HOLDS, WAITS, NOT_TEXT };

static const struct column {
	const char *name;
	const char *text[2];	/* its heading by lock, and by caller if that differs */
	int width;
	enum need need;
} columns[] = {
	{ "By", {}, -1, NOT_TEXT },
	{ "Name", { "Lock", "Caller" }, -1, ALWAYS },
	{ "Taken", { "Taken" }, 1, HOLDS },
	{ "Holds", { "Holds" }, 1, HOLDS },
	{ "TotalNSec", { "Total" }, 1, HOLDS },
	{ "MeanNSec", { "Mean" }, 1, HOLDS },
	{ "MaxNSec", { "Max" }, 1, HOLDS },
	{ "MaxZSeq", { "MaxZSeq" }, 1, HOLDS },
	{ "MaxWith", { "MaxCaller", "MaxLock" }, -1, HOLDS },
	{ "Kind", { "Kind" }, -1, WAITS },
	{ "Mode", { "Mode" }, -1, WAITS },
	{ "Waits", { "Waits" }, 1, WAITS },
	{ "WaitNSec", { "Wait" }, 1, WAITS },
	{ "MaxWaitNSec", { "MaxWait" }, 1, WAITS },
	{ "MaxWaitZSeq", { "MaxWaitZSeq" }, 1, WAITS },
	{ "MaxWaitWith", { "MaxWaiter", "MaxWaitLock" }, -1, WAITS },
	{ "Address", {}, -1, NOT_TEXT },
};

struct printer {
	struct kt_report *report;
	struct lock_tally tally;
	bool text, holds, waits;
	/* Text has a table for each grouping, and the other formats have one for both. */
	struct kt_table *table;
};

static bool is_shown(const struct printer *printer, const struct column *column)
{
	return !printer->text || column->need == ALWAYS ||
	       (column->need == HOLDS && printer->holds) ||
	       (column->need == WAITS && printer->waits);
}

static void begin_table(struct printer *printer, bool by_caller)
{
	struct kt_heading headings[ARRAY_SIZE(columns)];
	size_t count = 0;

	for (const struct column *column = columns; column < columns + ARRAY_SIZE(columns); column++)
		if (is_shown(printer, column))
			headings[count++] = (struct kt_heading){
				!printer->text ? column->name :
						 column->text[by_caller] ?: column->text[0],
				column->width,
			};
	printer->table = kt_table_begin(printer->report->out, printer->report->table_format,
					headings, count, printer->text ? KT_TABLE_FIT : 0);
}

static struct kt_cell count_cell(bool known, u64 count)
{
	return known ? kt_cell_uint(count) : kt_cell_unknown();
}

static struct kt_cell time_cell(const struct printer *printer, char *room, bool known, u64 ns)
{
	if (!known)
		return kt_cell_unknown();
	return printer->text ? kt_cell_text(kt_format_ns(room, ns)) : kt_cell_uint(ns);
}

static void print_group(const struct printer *printer, const struct lock_grouping *grouping,
			const struct lock_group *group)
{
	const struct lock_times *holds = &group->holds, *waits = &group->waits;
	bool by_lock = grouping == &printer->tally.locks, tracked = group->taken || holds->count;
	struct kt_out name = {}, holder = {}, waiter = {};
	char room[5][KT_NUMBER_ROOM];
	struct kt_cell cells[ARRAY_SIZE(columns)] = {
		kt_cell_text(by_lock ? "lock" : "caller"),
		group == &grouping->others ? kt_cell_text("(others)") :
					     lock_name_cell(&name, group->name),
		count_cell(tracked, group->taken),
		count_cell(tracked, holds->count),
		time_cell(printer, room[0], holds->count, holds->total_ns),
		time_cell(printer, room[1], holds->count, holds->total_ns / (holds->count ?: 1)),
		time_cell(printer, room[2], holds->count, holds->max_ns),
		count_cell(holds->count, holds->max_zseq),
		lock_name_cell(&holder, holds->max_with),
		lock_group_kind(group),
		lock_group_mode(group),
		count_cell(printer->waits, waits->count),
		time_cell(printer, room[3], printer->waits, waits->total_ns),
		time_cell(printer, room[4], waits->count, waits->max_ns),
		count_cell(waits->count, waits->max_zseq),
		lock_name_cell(&waiter, waits->max_with),
		group->name.address ? kt_cell_hex(group->name.address) : kt_cell_unknown(),
	};
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (is_shown(printer, &columns[i]))
			cells[count++] = cells[i];
	kt_table_row(printer->table, cells);
	kt_out_close(&name);
	kt_out_close(&holder);
	kt_out_close(&waiter);
}

static void print_grouping(struct printer *printer, const struct lock_grouping *grouping)
{
	bool by_caller = grouping == &printer->tally.callers;
	bool merged = !lock_group_is_empty(&grouping->others);
	const char *by = by_caller ? "caller" : "lock";
	struct kt_report *report = printer->report;

	if (printer->text) {
		kt_report_note(report, "%s", "");
		kt_report_note(report, "By %s, longest total first:", by);
		begin_table(printer, by_caller);
	}
	for (size_t i = 0; i < grouping->groups.n && i < limit; i++)
		print_group(printer, grouping, &grouping->groups.at[i]);
	if (merged)
		print_group(printer, grouping, &grouping->others);
	if (printer->text)
		kt_table_end(printer->table);

	if (grouping->groups.n > limit)
		kt_report_note(report, "%s more by %s; --locks=all shows them",
			       kt_human_count(grouping->groups.n - limit), by);
	if (merged)
		kt_report_note(report, "Too many %ss: %s", by,
			       "the lightest went into (others), and other rows may lack a part");
}

static void explain(const struct printer *printer)
{
	const struct lock_tally *tally = &printer->tally;
	struct kt_report *report = printer->report;
	u64 unended = lock_tally_unended(tally);

	if (printer->text)
		kt_report_note(report, "Counts are of kept records.%s",
			       !printer->holds ? "" :
			       printer->waits ? " Hold times include tracing, but no recorded wait." :
			       " Hold times include waiting for the lock, and tracing.");
	if (tally->unmatched)
		kt_report_note(report, "Left out: %s release%s whose taking was not seen",
			       kt_human_count(tally->unmatched), kt_plural(tally->unmatched));
	if (tally->untimed)
		kt_report_note(report, "Left out: %s wait%s whose beginning is unknown",
			       kt_human_count(tally->untimed), kt_plural(tally->untimed));
	if (unended)
		kt_report_note(report, "Left out: %s wait%s whose end is unknown",
			       kt_human_count(unended), kt_plural(unended));
	if (tally->given_up)
		kt_report_note(report, "Waits that ended without the lock, as by a signal: %s",
			       kt_human_count(tally->given_up));
	if (printer->text && printer->waits && !tally->has_waits)
		kt_report_note(report, "No wait for a lock was recorded");
}

static void print(struct printer *printer)
{
	explain(printer);
	if (!printer->text)
		begin_table(printer, false);
	print_grouping(printer, &printer->tally.locks);
	print_grouping(printer, &printer->tally.callers);
	if (!printer->text)
		kt_table_end(printer->table);
}

static int no_records(const struct kt_trace *trace)
{
	const char *obstacle = kt_locks_obstacle(&trace->info);

	if (obstacle)
		return kt_fail(ENODATA, "there are no lock records: %s, but %s", obstacle,
			       "ktracer --contention records waits");
	return kt_fail(ENODATA, "there are no lock records: use ktracer --locks or --contention");
}

static int run(struct kt_report *report)
{
	struct printer printer = { .report = report, .text = report->table_format == KT_TABLE_TEXT };
	struct kt_rows *rows = report->rows;
	const struct kt_row *row;
	int err;

	while ((err = kt_rows_next(rows, &row)) > 0)
		lock_tally_add(&printer.tally, rows, row);
	lock_tally_finish(&printer.tally);
	printer.holds = printer.tally.has_holds || rows->trace->config.locks;
	printer.waits = printer.tally.has_waits || rows->trace->config.contention;
	if (!err && !printer.holds && !printer.waits)
		err = no_records(rows->trace);
	if (!err) {
		kt_report_begin(report);
		print(&printer);
		err = kt_report_end(report);
	}
	lock_tally_free(&printer.tally);
	return err;
}

static int parse_locks(const char *arg)
{
	return kt_option_parse_limit("locks", arg, &limit);
}

static const struct kt_option locks_options[] = {
	{ "locks", "N", "the N locks and callers with most time held or waited (20; or all)",
	  .parse = parse_locks, .flags = KT_OPT_SELECTS | KT_OPT_OPTIONAL_ARG },
	{}
};

const struct kt_view kt_locks_view = {
	.options = locks_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
