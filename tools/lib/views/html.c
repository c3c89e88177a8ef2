// SPDX-License-Identifier: GPL-2.0-only
/*
 * --format html: the files in page/, joined into one, around the trace's figures
 * as JSON. page/data.js describes that. Every list in it has a limit, so the
 * page's size does not depend on the trace's.
 */
#include <math.h>

#include "lib/out/number.h"
#include "lib/overhead/overhead.h"
#include "lib/views/activity.h"
#include "lib/views/paths.h"
#include "lib/views/tally.h"
#include "lib/views/views.h"

#define MAX_FUNCTIONS	10000
#define MAX_NODES	60000
#define MAX_LATENCIES	60

#define EMBED(name, directives) \
	asm(".pushsection .rodata\n" #name ":\n" directives ".byte 0\n.popsection")
#define INCLUDE(file)	".incbin \"tools/lib/views/page/" file "\"\n"

EMBED(page_html, INCLUDE("page.html"));
EMBED(page_style, INCLUDE("page.css"));
EMBED(page_script, INCLUDE("data.js") INCLUDE("common.js")
	INCLUDE("summary.js") INCLUDE("timeline.js")
	INCLUDE("flame.js") INCLUDE("functions.js") INCLUDE("latency.js") INCLUDE("main.js"));

#pragma GCC visibility push(hidden)
extern const char page_html[], page_style[], page_script[];
#pragma GCC visibility pop

struct page {
	struct kt_report *report;
	struct kt_out *out;
	struct tally tally;
	struct paths paths;
	struct activity activity;
};

static void put(struct kt_out *out, const char *before, struct kt_cell cell)
{
	kt_out_str(out, before);
	kt_out_cell_json(out, cell);
}

/* Gives the text's lines as a JSON array, without their comment signs, and empties it. */
static void put_lines(struct kt_out *out, const char *before, struct kt_out *text)
{
	const char *comma = "";

	kt_out_printf(out, "%s[", before);
	kt_out_string(text);
	for (char *rest = text->buf, *line; (line = strsep(&rest, "\n"));) {
		if (strlen(line) > 2) {
			put(out, comma, kt_cell_text(line + 2));
			comma = ",\n";
		}
	}
	kt_out_char(out, ']');
	kt_out_reset(text);
}

/* The words are those of the text report's header. */
static int put_summary(struct page *page)
{
	const struct kt_trace *trace = page->report->rows->trace;
	struct kt_out text = {}, *out = page->out;
	struct kt_report header = { .rows = page->report->rows, .out = &text, .format = "text" };
	u64 records = 0, lost = 0, missed_returns = 0;
	struct kt_cost cost;
	int err;

	kt_vec_each(cpu, &trace->cpus) {
		records += cpu->records;
		lost += cpu->overwritten + cpu->dropped;
		missed_returns += cpu->missed_returns;
	}
	put(out, "{\"title\":",
	    kt_cell_text(*trace->origin.command ? trace->origin.command : NULL));
	put(out, ",\"damage\":", kt_cell_text(kt_rows_damage(page->report->rows)));
	put(out, ",\"records\":", kt_cell_uint(records));
	put(out, ",\"lost\":", kt_cell_uint(lost));
	put(out, ",\"missedReturns\":", kt_cell_uint(missed_returns));
	put(out, ",\"onNs\":", kt_cell_uint(trace->status.on_ns));
	put(out, ",\"costPercent\":",
	    kt_cell_real(kt_cost_of(trace, &cost) ? cost.percent : NAN, 4));
	put(out, ",\"hits\":", kt_cell_uint(page->tally.hits));
	put(out, ",\"exact\":", kt_cell_bool(page->tally.exact));
	kt_report_begin(&header);
	err = kt_report_end(&header);
	put_lines(out, ",\"header\":", &text);
	tally_explain(&page->tally, &header);
	put_lines(out, ",\"notes\":", &text);
	kt_out_char(out, '}');
	kt_out_close(&text);
	return err;
}

static void put_times(struct kt_out *out, const struct kt_histogram *ns, bool with_bars)
{
	const char *comma = "";

	kt_out_printf(out, "{\"calls\":%llu,\"total\":%llu,\"min\":%llu,\"max\":%llu", ns->count,
		      ns->sum, ns->min, ns->max);
	if (ns->buckets)
		kt_out_printf(out, ",\"p50\":%llu,\"p99\":%llu", kt_histogram_percentile(ns, 50),
			      kt_histogram_percentile(ns, 99));
	kt_out_str(out, ",\"bars\":[");
	for (struct kt_bar bar = {}; with_bars && kt_histogram_next_bar(ns, 2, &bar); comma = ",")
		kt_out_printf(out, "%s[%llu,%llu,%llu]", comma, bar.low, bar.high, bar.count);
	kt_out_str(out, "]}");
}

static void put_functions(struct page *page)
{
	const struct tally *tally = &page->tally;
	struct kt_out callers = {}, *out = page->out;
	u64 count = 0, nr_timed = 0;

	kt_out_char(out, '[');
	kt_vec_each(group, &tally->groups) {
		const struct kt_histogram *ns = tally_times(group);

		if (tally_is_idle(group) || ++count > MAX_FUNCTIONS)
			continue;
		put(out, count > 1 ? ",\n{\"name\":" : "{\"name\":", group->name);
		put(out, ",\"module\":", kt_cell_text(group->module));
		put(out, ",\"hits\":", kt_cell_uint(group->hits));
		put(out, ",\"rate\":", kt_cell_real(tally_rate(tally, group), 1));
		put(out, ",\"callers\":", tally_callers(tally, group, &callers));
		if (group->partial)
			kt_out_str(out, ",\"partial\":true");
		if (ns) {
			kt_out_str(out, ",\"times\":");
			put_times(out, ns, nr_timed++ < MAX_LATENCIES);
		}
		kt_out_char(out, '}');
	}
	kt_out_printf(out, "],\"nrFunctions\":%llu", count);
	kt_out_close(&callers);
}

static void put_flame(struct page *page)
{
	struct paths *paths = &page->paths;
	struct kt_out *out = page->out;
	struct kt_map names = {};

	paths_prune(paths, MAX_NODES);
	kt_out_printf(out, "{\"guessed\":%llu,\"names\":[", paths->guessed);
	kt_vec_each(node, &paths->nodes) {
		u32 known = names.n;

		if (kt_map_add(&names, node->name.u, 0) == known)
			put(out, known ? "," : "",
			    node->name.kind == KT_CELL_UNKNOWN ? kt_cell_text("all") : node->name);
	}
	kt_out_str(out, "],\n\"nodes\":[");
	kt_vec_each(node, &paths->nodes)
		kt_out_printf(out, "%s[%u,%u,%llu,%llu]", node > paths->nodes.at ? "," : "",
			      node->parent, kt_map_find(&names, node->name.u, 0), node->count,
			      node->pruned);
	kt_out_str(out, "]}");
	kt_map_free(&names);
}

static int put_data(struct page *page)
{
	int err;

	kt_out_str(page->out, "{\"summary\":");
	err = put_summary(page);
	kt_out_str(page->out, ",\n\"functions\":");
	put_functions(page);
	kt_out_str(page->out, ",\n\"flame\":");
	put_flame(page);
	kt_out_str(page->out, ",\n\"timeline\":");
	activity_put_json(&page->activity, page->out);
	kt_out_char(page->out, '}');
	return err;
}

/* Copies the page from *@at up to @slot, and steps over that. */
static void copy_until(struct kt_out *out, const char **at, const char *slot)
{
	const char *found = strstr(*at, slot);

	kt_out_bytes(out, *at, found - *at);
	*at = found + strlen(slot);
}

static int put_page(struct page *page)
{
	const char *at = page_html;
	int err;

	copy_until(page->out, &at, "@STYLE@");
	kt_out_str(page->out, page_style);
	copy_until(page->out, &at, "@DATA@");
	err = put_data(page);
	copy_until(page->out, &at, "@SCRIPT@");
	kt_out_str(page->out, page_script);
	kt_out_str(page->out, at);
	return err;
}

static int run(struct kt_report *report)
{
	struct page page = { .report = report, .out = report->out };
	int err = tally_init(&page.tally, report->rows, NULL);
	const struct kt_row *row;

	if (err)
		return err;
	paths_init(&page.paths, &report->rows->names);
	activity_init(&page.activity, report->rows->trace);
	while ((err = kt_rows_next(report->rows, &row)) > 0) {
		tally_add(&page.tally, row);
		activity_add(&page.activity, row);
		paths_add(&page.paths, row);
		if (unlikely(paths_full(&page.paths)))
			paths_prune(&page.paths, page.paths.nodes.n / 2);
	}
	activity_finish(&page.activity, report->rows);
	err = err ?: tally_finish(&page.tally) ?: put_page(&page) ?: kt_report_end(report);
	activity_free(&page.activity);
	paths_free(&page.paths);
	tally_free(&page.tally);
	return err;
}

const struct kt_view kt_html_view = {
	.formats = "html",
	.run = run,
};
