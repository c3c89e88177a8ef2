// SPDX-License-Identifier: GPL-2.0-only
/* --top: the functions, or the values of any column, with the most hits. */
#include <math.h>

#include "lib/out/number.h"
#include "lib/pmu/perf_event.h"
#include "lib/rows/counters.h"
#include "lib/rows/intervals.h"
#include "lib/views/focus_options.h"
#include "lib/views/tally.h"
#include "lib/views/views.h"

#define DEFAULT_LIMIT	20
#define MAX_COLUMNS	(23 + 2 * KT_MAX_SHOWN_COUNTERS)

static u64 limit = DEFAULT_LIMIT;
static const char *by, *sort_column;

/* A row and its headings are made together, so that they cannot disagree. */
struct line {
	bool text;
	size_t count;
	struct kt_heading headings[MAX_COLUMNS];
	struct kt_cell cells[MAX_COLUMNS];
	char formatted[MAX_COLUMNS][KT_NUMBER_ROOM];
	char titles[MAX_COLUMNS][KT_NAME_LEN + 8];
	struct kt_out callers;
};

static void put(struct line *line, const char *heading, int width, struct kt_cell cell)
{
	line->headings[line->count] = (struct kt_heading){ heading, width };
	line->cells[line->count++] = cell;
}

static void put_time(struct line *line, const char *for_people, const char *heading, bool known,
		     u64 ns)
{
	struct kt_cell cell = kt_cell_uint(ns);

	if (line->text)
		cell = kt_cell_text(kt_format_ns(line->formatted[line->count], ns));
	put(line, line->text ? for_people : heading, 1, known ? cell : kt_cell_unknown());
}

static void put_times(struct line *line, const struct tally_group *group)
{
	static const struct kt_histogram none;
	const struct kt_histogram *ns = tally_times(group) ?: &none;

	put(line, "Returns", 1, ns->count ? kt_cell_uint(ns->count) : kt_cell_unknown());
	put_time(line, "Total", "TotalNSec", ns->count, ns->sum);
	put_time(line, "Mean", "MeanNSec", ns->count, ns->sum / (ns->count ?: 1));
	put_time(line, "P99", "P99NSec", ns->buckets, kt_histogram_percentile(ns, 99));
	put_time(line, "Max", "MaxNSec", ns->count, ns->max);
}

/* In text, a sum that lacks some of the returns is marked as a lower bound. */
static void put_sum(struct line *line, const char *for_people, const char *heading,
		    struct kt_cell ns, bool partial)
{
	char *text = line->formatted[line->count];

	put_time(line, for_people, heading, ns.kind != KT_CELL_UNKNOWN, ns.u);
	if (!line->text || !partial || ns.kind == KT_CELL_UNKNOWN)
		return;
	snprintf(text, KT_NUMBER_ROOM, ">=%s", kt_human_ns(ns.u));
	line->cells[line->count - 1] = kt_cell_text(text);
}

static void put_net_times(struct line *line, const struct tally_group *group,
			  const struct tally_measures *measures)
{
	bool partial = measures->nr_net < measures->ns.count;

	put_sum(line, "Net", "NetNSec", tally_net_ns(group), partial);
	put_sum(line, "Self", "SelfNSec", tally_self_ns(group), partial);
	if (!line->text)
		put(line, "NetReturns", 1,
		    measures->ns.count ? kt_cell_uint(measures->nr_net) : kt_cell_unknown());
}

static void put_off_cpu(struct line *line, const struct tally_measures *measures)
{
	bool known = measures->nr_off_cpu && !measures->overlapping;
	bool partial = measures->nr_off_cpu < measures->ns.count;

	put_sum(line, "Sleep", "SleepNSec",
		known ? kt_cell_uint(measures->sleep_ns) : kt_cell_unknown(), partial);
	put_sum(line, "Wait", "WaitNSec",
		known ? kt_cell_uint(measures->wait_ns) : kt_cell_unknown(), partial);
	if (!line->text)
		put(line, "SleepReturns", 1,
		    measures->ns.count ? kt_cell_uint(measures->nr_off_cpu) : kt_cell_unknown());
}

static void put_prefixed(struct line *line, const char *prefix, const char *name, int width,
			 struct kt_cell cell)
{
	snprintf(line->titles[line->count], sizeof(line->titles[0]), "%s%s", prefix, name);
	put(line, line->titles[line->count], width, cell);
}

static void put_counters(struct line *line, const struct kt_trace *trace, const char *prefix,
			 const struct tally_counters *counters)
{
	int cycles = kt_counter_find(trace, kt_perf_event_is_cycles);
	int instructions = kt_counter_find(trace, kt_perf_event_is_instructions);
	double ipc = NAN;

	for (unsigned int i = 0; kt_counter_name(trace, i); i++)
		put_prefixed(line, prefix, kt_counter_name(trace, i), 1,
			     counters->known >> i & 1 ? kt_cell_uint(counters->sum[i]) :
							kt_cell_unknown());
	if (cycles < 0 || instructions < 0)
		return;
	if (counters->known >> instructions & 1)
		ipc = (double)counters->sum[instructions] / (double)counters->sum[cycles];
	put_prefixed(line, prefix, "IPC", 1, kt_cell_real(ipc, 2));
}

static void put_hits(struct line *line, const struct tally *tally, const struct tally_group *group)
{
	struct kt_cell hits = kt_cell_uint(group->hits);

	if (line->text && group->partial) {
		snprintf(line->formatted[line->count], KT_NUMBER_ROOM, ">=%llu", group->hits);
		hits = kt_cell_text(line->formatted[line->count]);
	}
	put(line, "Hits", 1, hits);
	if (!line->text)
		put(line, "Basis", -1, kt_cell_text(tally_basis(tally, group)));
	put(line, "PerSec", 1, kt_cell_real(tally_rate(tally, group), line->text ? 1 : 3));
	put(line, "Percent", 1, kt_cell_real(100.0 * (double)group->hits / (double)tally->hits, 2));
}

static void fill(struct line *line, const struct tally *tally, const struct tally_group *group)
{
	static const struct tally_measures none;
	const struct tally_measures *measures = group->measures ?: &none;
	bool sched = kt_trace_has_sched(tally->rows->trace);

	line->count = 0;
	put_hits(line, tally, group);
	if (tally->returns || !line->text)
		put_times(line, group);
	if (tally->returns && line->text)
		put_net_times(line, group, measures);
	if (tally->returns && line->text && sched)
		put_off_cpu(line, measures);
	put_counters(line, tally->rows->trace, "", &measures->at_hits);
	if (tally->returns || !line->text)
		put_counters(line, tally->rows->trace, "Call:", &measures->in_calls);
	if (tally->by.column) {
		/* A counter's own name already heads its sum. */
		put_prefixed(line, tally->by.column->member_name == kt_counter_name ? "By:" : "",
			     tally->by.name, -1, group->name);
	} else {
		put(line, "Function", -1, group->name);
		put(line, "Module", -1, kt_cell_text(group->module));
		put(line, "Callers", -1, tally_callers(tally, group, &line->callers));
	}
	/* These come last in CSV, for the scripts that count its fields. */
	if (!line->text)
		put_net_times(line, group, measures);
	if (!line->text && sched)
		put_off_cpu(line, measures);
}

/* The index of -S's column among those of CSV, or a usage error. "NSec" may be left out. */
static int find_sort_column(const struct tally *tally)
{
	const char *name = sort_column + (*sort_column == '-');
	size_t length = strlen(name);
	struct line line = {};
	int found = -1;

	fill(&line, tally, &(struct tally_group){});
	kt_out_close(&line.callers);
	for (size_t i = 0; i < line.count; i++) {
		const char *heading = line.headings[i].name;

		if (!strncasecmp(heading, name, length) && strcmp(heading, "Callers") &&
		    (!heading[length] || !strcmp(heading + length, "NSec")))
			found = i;
	}
	if (found < 0)
		return kt_usage_error("--top cannot sort by '%s'; try -S -SelfNSec, %s", name,
				      "or another heading of --top --format csv");
	return found;
}

struct ranked {
	struct kt_cell key;
	const struct tally_group *group;
};

/* Unknown values come last either way, and equal ones stay hottest first. */
static int by_key(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	int order = kt_cell_compare(a->key, b->key);

	if (a->key.kind != KT_CELL_UNKNOWN && b->key.kind != KT_CELL_UNKNOWN && *sort_column == '-')
		order = -order;
	return order ?: KT_CMP(a->group, b->group);
}

/* Returns the groups in the order to print them. @column is -1 to keep the tally's. */
static struct ranked *rank(const struct tally *tally, int column)
{
	struct ranked *ranks = kt_zalloc(tally->groups.n + 1, sizeof(*ranks));
	struct line line = {};

	for (size_t i = 0; i < tally->groups.n; i++) {
		ranks[i].group = &tally->groups.at[i];
		if (column < 0)
			continue;
		fill(&line, tally, ranks[i].group);
		ranks[i].key = line.cells[column];
	}
	if (column >= 0)
		qsort(ranks, tally->groups.n, sizeof(*ranks), by_key);
	kt_out_close(&line.callers);
	return ranks;
}

static void print(struct kt_report *report, const struct tally *tally, int column)
{
	struct ranked *ranks = rank(tally, column);
	struct line line = { .text = report->table_format == KT_TABLE_TEXT };
	struct kt_table *table;
	u64 count = 0;

	fill(&line, tally, &(struct tally_group){});
	table = kt_table_begin(report->out, report->table_format, line.headings, line.count,
			       line.text ? KT_TABLE_FIT : 0);
	for (size_t i = 0; i < tally->groups.n; i++) {
		if (tally_is_idle(ranks[i].group) || ++count > limit)
			continue;
		fill(&line, tally, ranks[i].group);
		kt_table_row(table, line.cells);
	}
	kt_table_end(table);
	free(ranks);
	kt_out_close(&line.callers);
	if (count > limit)
		kt_report_note(report, "%s more; --top=all shows them",
			       kt_human_count(count - limit));
}

static int read_within_root(struct tally *tally, struct kt_nest *nest)
{
	const struct kt_row *row;
	int got;

	tally->narrowed = true;
	while ((got = kt_rows_next(tally->rows, &row)) > 0)
		if (kt_nest_feed(nest, row))
			tally_add(tally, row);
	kt_nest_finish(nest);
	return got ?: tally_finish(tally);
}

static int report_on(struct kt_report *report, struct tally *tally)
{
	static const struct kt_nest_ops no_ops;
	struct kt_nest nest = { &no_ops, &report->rows->names, focus_options, .no_guesses = true };
	int err = nest.focus.root ? read_within_root(tally, &nest) : tally_read(tally), column = -1;

	if (!err && sort_column)
		column = find_sort_column(tally);
	if (err || (sort_column && column < 0))
		return err ?: column;
	kt_report_begin(report);
	err = focus_check(report, &nest);
	if (err)
		return err;
	tally_explain(tally, report);
	if (kt_nest_losses(&nest))
		kt_report_note(report, "%s", kt_nest_losses(&nest));
	print(report, tally, column);
	return kt_report_end(report);
}

static int run(struct kt_report *report)
{
	struct tally tally;
	int err = tally_init(&tally, report->rows, by) ?: report_on(report, &tally);

	tally_free(&tally);
	return err;
}

static int parse_top(const char *arg)
{
	return kt_option_parse_limit("top", arg, &limit);
}

static const struct kt_option top_options[] = {
	{ "top", "N", "the N functions with the most hits (20; or all)", .parse = parse_top,
	  .flags = KT_OPT_SELECTS | KT_OPT_OPTIONAL_ARG },
	{ "by", "COL", "group by a column in place of the function", .stores = &by },
	{ "S", "[-]COL", "sort by a column; with -, largest first", .stores = &sort_column },
	ROOT_OPTION,
	{}
};

const struct kt_view kt_top_view = {
	.options = top_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
