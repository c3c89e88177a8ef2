// SPDX-License-Identifier: GPL-2.0-only
/*
 * --format html: joins the files in page/ into one page, and puts the trace's figures
 * in it as JSON, which page/data.js describes. Every list in that has a limit, so a
 * longer trace does not make a larger page.
 */
#include "lib/columns/value.h"
#include "lib/overhead/overhead.h"
#include "lib/views/activity.h"
#include "lib/views/focus_options.h"
#include "lib/views/lock_tally.h"
#include "lib/views/paths.h"
#include "lib/views/slowest.h"
#include "lib/views/views.h"

#define MAX_FUNCTIONS	10000
#define MAX_NODES	60000
#define MAX_LATENCIES	60
#define MAX_ERRORS	200
#define MAX_LOCKS	20

#define EMBED(name, directives) \
	asm(".pushsection .rodata\n" #name ":\n" directives ".byte 0\n.popsection")
#define INCLUDE(file)	".incbin \"tools/lib/views/page/" file "\"\n"

EMBED(page_html, INCLUDE("page.html"));
EMBED(page_style, INCLUDE("page.css"));
EMBED(page_script, INCLUDE("data.js") INCLUDE("common.js") INCLUDE("state.js")
	INCLUDE("summary.js") INCLUDE("timeline.js") INCLUDE("flame.js") INCLUDE("neighbours.js")
	INCLUDE("functions.js") INCLUDE("latency.js") INCLUDE("errors.js") INCLUDE("locks.js")
	INCLUDE("main.js"));

#pragma GCC visibility push(hidden)
extern const char page_html[], page_style[], page_script[];
#pragma GCC visibility pop

struct page {
	struct kt_report *report;
	struct kt_json json;
	struct tally tally;
	struct paths paths;
	struct activity activity;
	struct failures failures;
	struct slowest *slowest;
	struct lock_tally locks;
};

/* Gives the text's lines as a JSON array, without their comment signs, and empties it. */
static void put_lines(struct kt_json *json, const char *key, struct kt_out *text)
{
	kt_json_open(json, key, '[');
	kt_out_string(text);
	for (char *rest = text->buf, *line; (line = strsep(&rest, "\n"));)
		if (strlen(line) > 2)
			kt_json_text(json, NULL, line + 2);
	kt_json_close(json, ']');
	kt_out_reset(text);
}

/* The words are those of the text report's header. */
static void put_cost(struct kt_json *json, const struct kt_trace *trace)
{
	struct kt_overhead cost;
	bool known = trace->totals_final && kt_overhead_of(trace, &cost);

	kt_json_put(json, "costPercent", known ? kt_cell_real(cost.percent, 4) : kt_cell_unknown());
	kt_json_put(json, "slowdown", known && cost.slowdown ? kt_cell_real(cost.slowdown, 6) :
							       kt_cell_unknown());
}

static int put_summary(struct page *page)
{
	const struct kt_trace *trace = page->report->rows->trace;
	struct kt_json *json = &page->json;
	struct kt_out text = {};
	struct kt_report header = { .rows = page->report->rows, .out = &text, .format = "text" };
	struct kt_cpu_status sum = kt_trace_sum_cpus(trace);
	int err;

	kt_json_open(json, "summary", '{');
	kt_json_text(json, "title", *trace->origin.command ? trace->origin.command : NULL);
	kt_json_text(json, "damage", kt_rows_damage(page->report->rows));
	kt_json_text(json, "root", focus_options.root);
	kt_json_uint(json, "levels", focus_options.levels);
	kt_json_uint(json, "minNs", focus_options.min_ns);
	kt_json_uint(json, "records", sum.records);
	kt_json_uint(json, "lost", sum.overwritten + sum.dropped);
	kt_json_bool(json, "lostUnknown", trace->status.flags & KT_STATUS_KPROBES_OFF ||
		     !trace->totals_final || kt_rows_damage(page->report->rows));
	kt_json_bool(json, "totalsFinal", trace->totals_final);
	kt_json_uint(json, "missedReturns", sum.missed_returns);
	kt_json_uint(json, "onNs", trace->status.on_ns);
	put_cost(json, trace);
	kt_json_uint(json, "hits", page->tally.hits);
	kt_json_bool(json, "exact", page->tally.exact);
	kt_report_begin(&header);
	err = kt_report_end(&header);
	put_lines(json, "header", &text);
	tally_explain(&page->tally, &header);
	if (kt_nest_losses(&page->paths.nest))
		kt_report_note(&header, "%s", kt_nest_losses(&page->paths.nest));
	intervals_explain(&page->paths.intervals, &header);
	put_lines(json, "notes", &text);
	kt_json_close(json, '}');
	kt_out_close(&text);
	return err;
}

static void put_times(struct kt_json *json, const struct tally_group *group, bool has_card)
{
	const struct kt_histogram *ns = tally_times(group);

	kt_json_open(json, "times", '{');
	kt_json_uint(json, "calls", ns->count);
	kt_json_uint(json, "total", ns->sum);
	kt_json_put(json, "net", tally_net_ns(group));
	kt_json_put(json, "self", tally_self_ns(group));
	kt_json_uint(json, "netCalls", group->measures->nr_net);
	kt_json_uint(json, "min", ns->min);
	kt_json_uint(json, "max", ns->max);
	if (ns->buckets) {
		kt_json_uint(json, "p50", kt_histogram_percentile(ns, 50));
		kt_json_uint(json, "p99", kt_histogram_percentile(ns, 99));
	}
	kt_json_bool(json, "hasCard", has_card);
	kt_json_open(json, "bars", '[');
	for (struct kt_histogram_bar bar = {}; has_card && kt_histogram_next_bar(ns, 2, &bar);)
		kt_json_tuple(json, bar.low, bar.high, bar.count);
	kt_json_close(json, ']');
	kt_json_close(json, '}');
}

static int most_time_first(const void *left, const void *right)
{
	const struct tally_group *a = *(const struct tally_group * const *)left;
	const struct tally_group *b = *(const struct tally_group * const *)right;

	return KT_CMP(tally_times(b)->sum, tally_times(a)->sum) ?: KT_CMP(a, b);
}

/* Sets @chosen for the groups that get a latency card, and returns how many have times. */
static size_t choose_cards(const struct tally *tally, bool *chosen)
{
	KT_VEC(const struct tally_group *) timed = {};

	kt_vec_each(group, &tally->groups)
		if (tally_times(group))
			*kt_vec_push(&timed) = group;
	kt_vec_sort(&timed, most_time_first);
	for (size_t i = 0; i < timed.n && i < MAX_LATENCIES; i++)
		chosen[timed.at[i] - tally->groups.at] = true;
	free(timed.at);
	return timed.n;
}

static void put_functions(struct page *page, struct kt_json *json)
{
	const struct tally *tally = &page->tally;
	bool *cards = kt_zalloc(tally->groups.n, sizeof(*cards));
	struct kt_out callers = {};
	u64 count = 0;

	kt_json_uint(json, "nrTimed", choose_cards(tally, cards));
	kt_json_open(json, "functions", '[');
	kt_vec_each(group, &tally->groups) {
		bool has_card = cards[group - tally->groups.at];

		if (tally_is_idle(group) || (++count > MAX_FUNCTIONS && !has_card))
			continue;
		kt_json_open(json, NULL, '{');
		kt_json_put(json, "name", group->name);
		kt_json_text(json, "module", group->module);
		kt_json_uint(json, "hits", group->hits);
		kt_json_put(json, "rate", kt_cell_real(tally_rate(tally, group), 1));
		kt_json_put(json, "callers", tally_callers(tally, group, &callers));
		if (group->partial)
			kt_json_bool(json, "partial", true);
		if (tally_times(group))
			put_times(json, group, has_card);
		if (has_card)
			slowest_put_json(page->slowest, group, json);
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
	kt_json_uint(json, "nrFunctions", count);
	kt_out_close(&callers);
	free(cards);
}

static void put_flame(struct paths *paths, struct kt_json *json)
{
	struct kt_map names = {};

	paths_prune(paths, MAX_NODES);
	kt_json_open(json, "flame", '{');
	kt_json_uint(json, "detached", paths->nest.nr_detached);
	kt_json_uint(json, "timed", paths->nr_timed);
	kt_json_open(json, "names", '[');
	kt_vec_each(node, &paths->nodes) {
		u32 known = names.n;

		if (kt_map_add(&names, node->name.u, 0) == known)
			kt_json_put(json, NULL, node->name.kind == KT_CELL_UNKNOWN ?
				    kt_cell_text("all") : node->name);
	}
	kt_json_close(json, ']');
	kt_json_open(json, "nodes", '[');
	kt_vec_each(node, &paths->nodes)
		kt_json_tuple(json, node->parent, kt_map_find(&names, node->name.u, 0),
			      node->own[PATHS_COUNT], node->pruned[PATHS_COUNT],
			      node->own[PATHS_NS] + node->own[PATHS_OFF_NS],
			      node->pruned[PATHS_NS] + node->pruned[PATHS_OFF_NS]);
	kt_json_close(json, ']');
	kt_json_close(json, '}');
	kt_map_free(&names);
}

static void put_errors(struct failures *failures, struct kt_json *json)
{
	struct kt_out path = {};

	failures_sort(failures);
	kt_json_open(json, "errors", '{');
	kt_json_uint(json, "count", failures->found.n);
	kt_json_uint(json, "leftOut", failures->left_out);
	kt_json_open(json, "found", '[');
	for (size_t i = 0; i < KT_MIN(failures->found.n, MAX_ERRORS); i++) {
		const struct failure *failure = &failures->found.at[i];

		kt_json_open(json, NULL, '{');
		kt_json_text(json, "error", kt_errno_name(failure->error));
		kt_json_put(json, "name", failure->function);
		kt_json_put(json, "path", failures_path(failures, failure, &path));
		kt_json_uint(json, "calls", failure->calls);
		kt_json_uint(json, "escaped", failure->escaped);
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
	kt_json_close(json, '}');
	kt_out_close(&path);
}

static void put_waits(const struct lock_grouping *grouping, struct kt_json *json, const char *key)
{
	struct kt_out text = {};

	kt_json_open(json, key, '[');
	for (size_t i = 0; i < KT_MIN(grouping->groups.n, MAX_LOCKS); i++) {
		const struct lock_group *group = &grouping->groups.at[i];

		kt_json_open(json, NULL, '{');
		kt_json_put(json, "name", lock_name_cell(&text, group->name));
		kt_json_put(json, "kind", lock_group_kind(group));
		kt_json_uint(json, "waits", group->waits.count);
		kt_json_uint(json, "total", group->waits.total_ns);
		kt_json_uint(json, "max", group->waits.max_ns);
		kt_json_put(json, "maxWith", lock_name_cell(&text, group->waits.max_with));
		kt_json_close(json, '}');
	}
	kt_json_close(json, ']');
	kt_out_close(&text);
}

static void put_locks(struct lock_tally *tally, struct kt_json *json)
{
	lock_tally_finish(tally);
	kt_json_open(json, "locks", '{');
	kt_json_uint(json, "nrLocks", tally->locks.groups.n);
	kt_json_uint(json, "nrCallers", tally->callers.groups.n);
	kt_json_uint(json, "leftOut", KT_MAX(tally->untimed, lock_tally_unended(tally)));
	put_waits(&tally->locks, json, "byLock");
	put_waits(&tally->callers, json, "byCaller");
	kt_json_close(json, '}');
}

static int put_data(struct page *page)
{
	struct kt_json *json = &page->json;
	int err;

	kt_json_open(json, NULL, '{');
	err = put_summary(page);
	put_functions(page, json);
	put_flame(&page->paths, json);
	if (page->paths.failures)
		put_errors(&page->failures, json);
	if (page->locks.has_waits || page->report->rows->trace->config.contention)
		put_locks(&page->locks, json);
	kt_json_open(json, "timeline", '{');
	activity_put_json(&page->activity, json);
	kt_json_close(json, '}');
	kt_json_close(json, '}');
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
	struct kt_out *out = page->report->out;
	const char *at = page_html;
	int err;

	copy_until(out, &at, "@STYLE@");
	kt_out_str(out, page_style);
	copy_until(out, &at, "@DATA@");
	err = put_data(page);
	copy_until(out, &at, "@SCRIPT@");
	kt_out_str(out, page_script);
	kt_out_str(out, at);
	return err;
}

static void add(struct page *page, const struct kt_row *row)
{
	struct tally_group *group;

	activity_add(&page->activity, row);
	if (unlikely(kt_event_is_lock_wait(row->event)))
		lock_tally_add(&page->locks, page->report->rows, row);
	if (row->event->flags & KT_EVENTF_PAIRED && row->event->type == KT_EVENT_ENTRY)
		slowest_note_entry(page->slowest, row);
	if (paths_add(&page->paths, row)) {
		/* Only its return shows that a call took long enough. */
		if (focus_options.min_ns && row->timed && row->paired)
			tally_add_hit(&page->tally, row);
		group = tally_add(&page->tally, row);
		if (group)
			slowest_add(page->slowest, group, row);
	}
	if (unlikely(paths_full(&page->paths)))
		paths_prune(&page->paths, page->paths.nodes.n / 2);
}

static int run(struct kt_report *report)
{
	struct page page = { .report = report, .json.out = report->out };
	int err = tally_init(&page.tally, report->rows, NULL);
	const struct kt_row *row;

	if (err)
		return err;
	paths_init(&page.paths, &report->rows->names, &focus_options);
	page.paths.rows = report->rows;
	page.tally.narrowed = kt_focus_narrows(&focus_options);
	/* An error's origin might be among the calls that these hide. */
	if (!focus_options.levels && !focus_options.min_ns)
		page.paths.failures = &page.failures;
	page.slowest = slowest_new(&report->rows->names);
	activity_init(&page.activity, report->rows->trace);
	while ((err = kt_rows_next(report->rows, &row)) > 0)
		add(&page, row);
	while (err >= 0 && (err = kt_rows_next_unfinished(report->rows, &row)) > 0)
		paths_add(&page.paths, row);
	paths_finish(&page.paths);
	activity_finish(&page.activity, report->rows);
	err = err ?: tally_finish(&page.tally) ?: focus_check(report, &page.paths.nest) ?:
	      put_page(&page) ?: kt_report_end(report);
	activity_free(&page.activity);
	slowest_free(page.slowest);
	lock_tally_free(&page.locks);
	failures_free(&page.failures);
	paths_free(&page.paths);
	tally_free(&page.tally);
	return err;
}

static const struct kt_option html_options[] = {
	ROOT_OPTION, DEPTH_OPTION, MIN_TIME_OPTION, {}
};

const struct kt_view kt_html_view = {
	.options = html_options,
	.formats = "html",
	.run = run,
};
