// SPDX-License-Identifier: GPL-2.0-only
/* --top: the functions, or the values of any column, with the most hits. */
#include <math.h>

#include "lib/out/number.h"
#include "lib/pmu/perf_event.h"
#include "lib/rows/counters.h"
#include "lib/views/tally.h"
#include "lib/views/views.h"

#define DEFAULT_LIMIT	20
#define MAX_COLUMNS	(16 + 2 * KT_MAX_SHOWN_COUNTERS)

static u64 limit = DEFAULT_LIMIT;
static const char *by;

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

	line->count = 0;
	put_hits(line, tally, group);
	if (tally->returns || !line->text)
		put_times(line, group);
	put_counters(line, tally->rows->trace, "", &measures->at_hits);
	if (tally->returns || !line->text)
		put_counters(line, tally->rows->trace, "Call:", &measures->in_calls);
	if (tally->by.column) {
		/* A counter's own name already heads its sum. */
		put_prefixed(line, tally->by.column->member_name ? "By:" : "", tally->by.name, -1,
			     group->name);
		return;
	}
	put(line, "Function", -1, group->name);
	put(line, "Module", -1, kt_cell_text(group->module));
	put(line, "Callers", -1, tally_callers(tally, group, &line->callers));
}

static void print(struct kt_report *report, const struct tally *tally)
{
	struct line line = { .text = report->table_format == KT_TABLE_TEXT };
	struct kt_table *table;
	u64 count = 0;

	fill(&line, tally, &(struct tally_group){});
	table = kt_table_begin(report->out, report->table_format, line.headings, line.count,
			       line.text ? KT_TABLE_FIT : 0);
	kt_vec_each(group, &tally->groups) {
		if (tally_is_idle(group) || ++count > limit)
			continue;
		fill(&line, tally, group);
		kt_table_row(table, line.cells);
	}
	kt_table_end(table);
	kt_out_close(&line.callers);
	if (count > limit)
		kt_report_note(report, "%s more; --top=all shows them",
			       kt_human_count(count - limit));
}

static int run(struct kt_report *report)
{
	struct tally tally;
	int err = tally_init(&tally, report->rows, by) ?: tally_read(&tally);

	if (!err) {
		kt_report_begin(report);
		tally_explain(&tally, report);
		print(report, &tally);
		err = kt_report_end(report);
	}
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
	{}
};

const struct kt_view kt_top_view = {
	.options = top_options,
	.formats = KT_TABLE_FORMATS,
	.run = run,
};
