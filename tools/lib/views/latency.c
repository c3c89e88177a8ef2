// SPDX-License-Identifier: GPL-2.0-only
/* --latency: how long one function's calls took, and which were the slowest. */
#include "lib/base/histogram.h"
#include "lib/columns/values.h"
#include "lib/out/number.h"
#include "lib/rows/function.h"
#include "lib/views/views.h"

#define NR_SLOWEST	10
#define BAR_WIDTH	40

static const char *function;

static const struct {
	const char *name;
	double percent;
} percentiles[] = { { "p50", 50 }, { "p90", 90 }, { "p99", 99 }, { "p99.9", 99.9 } };

/* The columns of a slow call, from its entry; the last is from its return. */
static const char * const text_columns[] = {
	"ZSeq", "AbsSec", "Cpu", "PID", "TID", "Comm", "Caller",
	"SymArg0", "SymArg1", "SymArg2", "SymArg3", "SymArg4", "SymArg5", "Ret",
};

static const char * const data_columns[ARRAY_SIZE(text_columns)] = {
	"ZSeq", "AbsSec", "Cpu", "PID", "TID", "Comm", "Caller",
	"arg0", "arg1", "arg2", "arg3", "arg4", "arg5", "Ret",
};

#define NR_COLUMNS	ARRAY_SIZE(text_columns)

struct saved {
	struct kt_event event;	/* without its parts; a size of 0 marks a free place */
	u64 zseq;
	u32 cpu;
};

struct slow_call {
	u64 ns;
	struct kt_cell net_ns, self_ns;
	struct saved entry, exit;
	char *values;		/* from malloc(), or NULL */
};

struct latency {
	struct kt_report *report;
	struct kt_trace *trace;
	struct kt_field fields[NR_COLUMNS], values;
	struct saved *waiting;	/* entries, by their rows' call_slot */
	struct kt_histogram ns;
	u64 net_ns, self_ns, nr_net;	/* sums, and how many calls they are of */
	struct slow_call slowest[NR_SLOWEST + 1];
	u64 entries, paired_entries, orphans;
	u64 found;		/* entries that their return found waiting */
	bool listed, partial;
};

static struct saved save(const struct kt_row *row)
{
	struct saved saved = { *row->event, row->zseq, row->cpu };

	saved.event.size = sizeof(saved.event);
	return saved;
}

static void add_return(struct latency *latency, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct saved *entry = &latency->waiting[row->call_slot];
	bool found = entry->event.time == event->ret.entry_time && entry->event.tid == event->tid;
	size_t rank = KT_MIN(latency->ns.count, NR_SLOWEST);

	for (; rank && latency->slowest[rank - 1].ns < row->ns; rank--)
		latency->slowest[rank] = latency->slowest[rank - 1];
	latency->slowest[rank] = (struct slow_call){ .ns = row->ns, .exit = save(row) };
	if (rank < NR_SLOWEST)
		latency->slowest[rank].values = kt_cell_copy(kt_field_get(&latency->values, row));
	free(latency->slowest[NR_SLOWEST].values);
	latency->slowest[NR_SLOWEST].values = NULL;
	if (row->has_net) {
		latency->slowest[rank].net_ns = kt_cell_uint(row->net_ns);
		latency->slowest[rank].self_ns = kt_cell_uint(row->self_ns);
		latency->net_ns += row->net_ns;
		latency->self_ns += row->self_ns;
		latency->nr_net++;
	}
	if (found) {
		latency->slowest[rank].entry = *entry;
		*entry = (struct saved){};
		latency->found++;
	}
	kt_histogram_add(&latency->ns, row->ns);
}

static void add(struct latency *latency, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	const struct kt_symbol *symbol;

	if (event->type != KT_EVENT_ENTRY && event->type != KT_EVENT_RETURN)
		return;
	symbol = kt_names_function(&latency->report->rows->names, event)->symbol;
	if (!symbol || !function_is(function, symbol->image->name, symbol->name))
		return;
	if (event->type == KT_EVENT_RETURN) {
		if (row->timed)
			add_return(latency, row);
		else
			latency->orphans++;
		return;
	}
	latency->entries++;
	if (event->flags & KT_EVENTF_PAIRED) {
		latency->paired_entries++;
		latency->waiting[row->call_slot] = save(row);
	}
}

/* If the entry is missing, the return still gives the columns that the two share. */
static void call_cells(struct latency *latency, const struct slow_call *call, struct kt_cell *cells)
{
	struct saved start = call->entry.event.size ? call->entry : call->exit;

	start.event.time = call->exit.event.ret.entry_time;
	for (size_t i = 0; i < NR_COLUMNS; i++) {
		const struct saved *from = i + 1 < NR_COLUMNS ? &start : &call->exit;
		struct kt_row row = { .event = &from->event, .zseq = from->zseq, .cpu = from->cpu };

		cells[i] = kt_field_get(&latency->fields[i], &row);
	}
}

static void print_bars(struct latency *latency)
{
	static const struct kt_heading headings[] = {
		{ "From", 1 }, { "Below", 1 }, { "Calls", 1 }, { "", -1 },
	};
	static const char full[BAR_WIDTH + 1] = "****************************************";
	struct kt_table *table;
	u64 most = 1;

	for (struct kt_histogram_bar bar = {}; kt_histogram_next_bar(&latency->ns, 0, &bar);)
		most = KT_MAX(most, bar.count);
	table = kt_table_begin(latency->report->out, KT_TABLE_TEXT, headings, ARRAY_SIZE(headings),
			       KT_TABLE_FIT);
	for (struct kt_histogram_bar bar = {}; kt_histogram_next_bar(&latency->ns, 0, &bar);)
		kt_table_row(table, (struct kt_cell[]){
			kt_cell_text(kt_human_ns(bar.low)), kt_cell_text(kt_human_ns(bar.high)),
			kt_cell_uint(bar.count),
			kt_cell_plain(full, (bar.count * BAR_WIDTH + most - 1) / most),
		});
	kt_table_end(table);
}

static void print_slowest(struct latency *latency)
{
	enum { NR_TIMES = 3 };
	struct kt_heading headings[NR_TIMES + NR_COLUMNS + 1] = {
		{ "Duration", 1 }, { "Net", 1 }, { "Self", 1 },
		[NR_TIMES + NR_COLUMNS] = { "Values", -1 },
	};
	struct kt_cell cells[ARRAY_SIZE(headings)];
	struct kt_table *table;

	for (size_t i = 0; i < NR_COLUMNS; i++)
		headings[NR_TIMES + i] = (struct kt_heading){
			text_columns[i], latency->fields[i].column->width < 0 ? -1 : 1,
		};
	kt_report_note(latency->report, "The slowest calls, at their entries:");
	table = kt_table_begin(latency->report->out, KT_TABLE_TEXT, headings,
			       ARRAY_SIZE(headings) - !kt_trace_has_values(latency->trace), KT_TABLE_FIT);
	for (size_t i = 0; i < KT_MIN(latency->ns.count, NR_SLOWEST); i++) {
		const struct slow_call *call = &latency->slowest[i];
		char formatted[NR_TIMES][KT_NUMBER_ROOM];

		cells[0] = kt_cell_uint(call->ns);
		cells[1] = call->net_ns;
		cells[2] = call->self_ns;
		for (int n = 0; n < NR_TIMES; n++)
			if (cells[n].kind != KT_CELL_UNKNOWN)
				cells[n] = kt_cell_text(kt_format_ns(formatted[n], cells[n].u));
		call_cells(latency, call, cells + NR_TIMES);
		cells[NR_TIMES + NR_COLUMNS] = kt_cell_text(call->values);
		kt_table_row(table, cells);
	}
	kt_table_end(table);
}

static void print_text(struct latency *latency)
{
	const struct kt_histogram *ns = &latency->ns;
	struct kt_out *out = latency->report->out;

	kt_out_textf(out, "%s: %s call%s, total %s, mean %s\n", function,
		     kt_human_count(ns->count), kt_plural(ns->count), kt_human_ns(ns->sum),
		     kt_human_ns(ns->sum / ns->count));
	kt_out_printf(out, "min %s", kt_human_ns(ns->min));
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		kt_out_printf(out, ", %s %s", percentiles[i].name,
			      kt_human_ns(kt_histogram_percentile(ns, percentiles[i].percent)));
	kt_out_printf(out, ", max %s (percentiles within 1%%)\n", kt_human_ns(ns->max));
	if (latency->nr_net)
		kt_out_printf(out, "mean net %s, mean self %s, of %s call%s\n",
			      kt_human_ns(latency->net_ns / latency->nr_net),
			      kt_human_ns(latency->self_ns / latency->nr_net),
			      kt_human_count(latency->nr_net), kt_plural(latency->nr_net));
	kt_out_char(out, '\n');
	print_bars(latency);
	kt_out_char(out, '\n');
	print_slowest(latency);
}

enum {
	KIND, NSEC, BELOW_NSEC, CALLS, NR_OWN, NET_NSEC = NR_OWN + NR_COLUMNS, SELF_NSEC, VALUES, NR_CELLS
};

static void put_figure(struct kt_table *table, const char *kind, u64 ns, struct kt_cell below,
		       u64 calls)
{
	struct kt_cell cells[NR_CELLS] = {
		kt_cell_text(kind), kt_cell_uint(ns), below, kt_cell_uint(calls),
	};

	kt_table_row(table, cells);
}

/* CSV holds one table, so each row says what it is. */
static void print_data(struct latency *latency)
{
	struct kt_heading headings[NR_CELLS] = {
		{ "Kind", 0 }, { "NSec", 0 }, { "BelowNSec", 0 }, { "Calls", 0 },
		[NET_NSEC] = { "NetNSec", 0 }, { "SelfNSec", 0 }, { "Values", 0 },
	};
	struct kt_cell cells[NR_CELLS] = { kt_cell_text("call") }, none = {};
	const struct kt_histogram *ns = &latency->ns;
	struct kt_table *table;

	for (size_t i = 0; i < NR_COLUMNS; i++)
		headings[NR_OWN + i].name = data_columns[i];
	table = kt_table_begin(latency->report->out, latency->report->table_format, headings,
			       ARRAY_SIZE(headings) - !kt_trace_has_values(latency->trace), 0);
	if (ns->count) {
		put_figure(table, "total", ns->sum, none, ns->count);
		put_figure(table, "mean", ns->sum / ns->count, none, ns->count);
		put_figure(table, "min", ns->min, none, ns->count);
		for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
			put_figure(table, percentiles[i].name,
				   kt_histogram_percentile(ns, percentiles[i].percent), none,
				   ns->count);
		put_figure(table, "max", ns->max, none, ns->count);
	}
	if (latency->nr_net) {
		put_figure(table, "mean-net", latency->net_ns / latency->nr_net, none,
			   latency->nr_net);
		put_figure(table, "mean-self", latency->self_ns / latency->nr_net, none,
			   latency->nr_net);
	}
	for (struct kt_histogram_bar bar = {}; kt_histogram_next_bar(ns, 0, &bar);)
		put_figure(table, "bucket", bar.low, kt_cell_uint(bar.high), bar.count);
	for (size_t i = 0; i < KT_MIN(ns->count, NR_SLOWEST); i++) {
		cells[NSEC] = kt_cell_uint(latency->slowest[i].ns);
		cells[CALLS] = kt_cell_uint(1);
		cells[NET_NSEC] = latency->slowest[i].net_ns;
		cells[SELF_NSEC] = latency->slowest[i].self_ns;
		cells[VALUES] = kt_cell_text(latency->slowest[i].values);
		call_cells(latency, &latency->slowest[i], cells + NR_OWN);
		kt_table_row(table, cells);
	}
	kt_table_end(table);
}

static void find_points(struct latency *latency)
{
	const struct kt_point *point = NULL;

	while ((point = function_next_point(latency->trace, function, point))) {
		latency->listed = true;
		latency->partial |= !!point->missed_ns;
	}
}

static int check_traced(struct latency *latency)
{
	find_points(latency);
	if (latency->ns.count || latency->paired_entries || latency->orphans)
		return 0;
	if (latency->entries)
		return kt_fail(ENOENT, "the trace has no returns of %s; ktracer --returns %s %s",
			       function, function, "records them");
	if (!latency->listed)
		return kt_fail(ENOENT, "%s is not among the trace's points; -NF lists them",
			       function);
	return 0;
}

static int print(struct latency *latency)
{
	struct kt_report *report = latency->report;
	const struct kt_row *row;
	int err;

	while ((err = kt_rows_next(report->rows, &row)) > 0)
		add(latency, row);
	err = err ?: kt_rows_read_totals(report->rows) ?: check_traced(latency);
	if (err)
		return err;
	kt_report_begin(report);
	if (latency->partial)
		kt_report_note(report, "%s was listed for only part of the time, so %s", function,
			       "calls may be missing");
	if (latency->orphans)
		kt_report_note(report, "Returns left out, as their start is unknown: %s",
			       kt_human_count(latency->orphans));
	if (latency->entries > latency->found)
		kt_report_note(report, "Calls left out, as their return is not among the rows: %s",
			       kt_human_count(latency->entries - latency->found));
	if (!latency->ns.count)
		kt_report_note(report, "No whole call of %s is among the rows", function);
	if (report->table_format != KT_TABLE_TEXT)
		print_data(latency);
	else if (latency->ns.count)
		print_text(latency);
	return kt_report_end(report);
}

static int run(struct kt_report *report)
{
	const char * const *columns = report->table_format == KT_TABLE_TEXT ? text_columns :
									       data_columns;
	struct latency latency = {
		.report = report,
		.trace = report->rows->trace,
		.waiting = kt_zalloc(KT_CALL_SLOTS, sizeof(*latency.waiting)),
	};
	int err = kt_field_find(&latency.values, &report->rows->names, "Values");

	for (size_t i = 0; i < NR_COLUMNS && !err; i++)
		err = kt_field_find(&latency.fields[i], &report->rows->names, columns[i]);
	err = err ?: print(&latency);
	for (size_t i = 0; i < NR_COLUMNS; i++)
		kt_field_free(&latency.fields[i]);
	for (size_t i = 0; i < NR_SLOWEST; i++)
		free(latency.slowest[i].values);
	kt_field_free(&latency.values);
	kt_histogram_free(&latency.ns);
	free(latency.waiting);
	return err;
}

static int parse_latency(const char *arg)
{
	function = arg;
	return *arg ? 0 : kt_usage_error("--latency needs the name of a function");
}

static const struct kt_option latency_options[] = {
	{ "latency", "FUNC", "a histogram of FUNC's durations, and its slowest calls",
	  .parse = parse_latency, .flags = KT_OPT_SELECTS },
	{}
};

const struct kt_view kt_latency_view = {
	.options = latency_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
