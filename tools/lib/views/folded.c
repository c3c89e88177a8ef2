// SPDX-License-Identifier: GPL-2.0-only
/* --format folded: "task;outer;inner COUNT", which flame graph tools read. */
#include "lib/out/number.h"
#include "lib/views/focus_options.h"
#include "lib/views/paths.h"
#include "lib/views/views.h"

static enum paths_weight weight;

struct folder {
	struct kt_out *out;
	struct paths paths;
	int root;		/* calls and samples cannot be added up; -1 until one is chosen */
	KT_VEC(u32) trail;
};

static void put_name(struct kt_out *out, struct kt_cell name)
{
	if (kt_cell_is_text(name) && name.bytes)
		kt_out_folded(out, name.text, name.bytes);
	else
		kt_out_cell_text(out, kt_cell_is_text(name) ? kt_cell_unknown() : name);
}

static void put_line(struct folder *folder, u32 leaf)
{
	const struct path_node *nodes = folder->paths.nodes.at;
	u32 id = leaf;

	for (folder->trail.n = 0; id >= PATHS_NR_ROOTS; id = nodes[id].parent)
		*kt_vec_push(&folder->trail) = id;
	if ((int)id != folder->root)
		return;
	while (folder->trail.n--) {
		put_name(folder->out, nodes[folder->trail.at[folder->trail.n]].name);
		kt_out_char(folder->out, folder->trail.n ? ';' : ' ');
	}
	kt_out_u64(folder->out, nodes[leaf].own[weight]);
	kt_out_char(folder->out, '\n');
}

/*
 * Prints the paths so far. Flame graph tools add up repeated paths, so this may happen
 * whenever memory runs short.
 */
static void flush(struct folder *folder)
{
	struct paths *paths = &folder->paths;

	if (folder->root < 0)
		folder->root = paths->totals[PATHS_CALLS] ? PATHS_CALLS : PATHS_SAMPLES;
	for (u32 id = PATHS_NR_ROOTS; id < paths->nodes.n; id++)
		if (paths->nodes.at[id].own[weight])
			put_line(folder, id);
	paths_prune(paths, 0);
}

static void explain(struct kt_report *report, struct folder *folder)
{
	struct paths *paths = &folder->paths;
	bool calls = folder->root == PATHS_CALLS;
	u64 left_out = paths->totals[calls ? PATHS_SAMPLES : PATHS_CALLS];
	u64 partial = 0;

	kt_vec_each(point, &report->rows->trace->points)
		partial += !!point->missed_ns;
	if (calls && partial)
		kt_report_note(report, "Points listed for only part of the time: %s; %s",
			       kt_human_count(partial), "their counts are partial");
	if (calls && paths->nest.nr_detached)
		kt_report_note(report, "Stacks that start at a caller, as %s: %s; %s",
			       "what lies above it is not known",
			       kt_human_count(paths->nest.nr_detached), "returns would tell");
	if (weight == PATHS_NS && paths->nr_timed < paths->totals[PATHS_CALLS])
		kt_report_note(report, "Calls whose self time is unknown: %s of %s",
			       kt_human_count(paths->totals[PATHS_CALLS] - paths->nr_timed),
			       kt_human_count(paths->totals[PATHS_CALLS]));
	if (calls && kt_nest_losses(&paths->nest))
		kt_report_note(report, "%s", kt_nest_losses(&paths->nest));
	if (weight == PATHS_OFF_NS)
		intervals_explain(&paths->intervals, report);
	if (left_out && weight == PATHS_COUNT)
		kt_report_note(report, "Counts are %s; -f Type::%s gives the %s %s instead",
			       calls ? "calls" : "samples", calls ? "sample" : "entry",
			       kt_human_count(left_out), calls ? "samples" : "calls");
}

static int run(struct kt_report *report)
{
	static const int roots[] = {
		[PATHS_COUNT] = -1, [PATHS_NS] = PATHS_CALLS, [PATHS_OFF_NS] = PATHS_OFF_CPU,
	};
	struct folder folder = { .out = report->out, .root = roots[weight] };
	const struct kt_row *row;
	int got;

	paths_init(&folder.paths, &report->rows->names, &focus_options);
	folder.paths.rows = weight == PATHS_OFF_NS ? report->rows : NULL;
	while ((got = kt_rows_next(report->rows, &row) ?:
		      kt_rows_next_unfinished(report->rows, &row)) > 0) {
		paths_add(&folder.paths, row);
		if (unlikely(paths_full(&folder.paths))) {
			kt_rows_stream_to(report->rows, report->out);
			flush(&folder);
		}
	}
	paths_finish(&folder.paths);
	if (!got && weight == PATHS_NS)
		got = need_returns(report, "--weight time");
	if (!got && weight == PATHS_OFF_NS)
		got = need_sched(report, "--weight offcpu");
	got = got ?: focus_check(report, &folder.paths.nest);
	if (!got) {
		flush(&folder);
		explain(report, &folder);
	}
	paths_free(&folder.paths);
	free(folder.trail.at);
	return got ?: kt_report_end(report);
}

static int parse_weight(const char *arg)
{
	static const char * const names[PATHS_NR_WEIGHTS] = { "calls", "time", "offcpu" };

	for (weight = 0; weight < PATHS_NR_WEIGHTS; weight++)
		if (!strcmp(arg, names[weight]))
			return 0;
	return kt_usage_error("--weight takes calls, time or offcpu, not '%s'", arg);
}

static const struct kt_option folded_options[] = {
	{ "weight", "WHAT", "what --format folded counts: calls, time (self, in ns) or offcpu",
	  .parse = parse_weight },
	ROOT_OPTION, DEPTH_OPTION, MIN_TIME_OPTION,
	{}
};

const struct kt_view kt_folded_view = {
	.options = folded_options,
	.formats = "folded",
	.run = run,
};
