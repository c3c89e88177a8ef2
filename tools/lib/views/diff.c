// SPDX-License-Identifier: GPL-2.0-only
/* --diff: how each function's hits and self time changed, and whether that is more than noise. */
#include <glob.h>
#include <math.h>
#include <unistd.h>

#include "lib/file/file.h"
#include "lib/out/number.h"
#include "lib/views/comparison.h"
#include "lib/views/views.h"

#define MAX_EXAMPLES	3

static const char * const side_names[NR_SIDES] = { "the base", "the new trace" };
static glob_t bases;
static const char *per;

struct diff {
	struct kt_report *report;
	struct comparison comparison;
	bool repeated;			/* a side has several runs */
	struct kt_dict runs_seen;
	struct kt_failure damage;	/* it fails the command, but only after the report */
};

static void explain_run(struct diff *diff, const struct tally *tally, const char *name)
{
	bool per_second = comparison_is_per(&diff->comparison, "second");
	bool per_run = comparison_is_per(&diff->comparison, "run");

	if (tally->lossy)
		kt_report_note(diff->report, "Warning: %s lost records, and %s%s", name,
			       "its figures are of those that were kept",
			       per_second ? "; rates are unknown, but --per FUNC compares the counts" :
			       per_run ? "; its hits are left out, unless --per FUNC is given" : "");
	else if (!tally->exact)
		kt_report_note(diff->report, "Hits in %s count kept records", name);
	if (tally->silenced)
		kt_report_note(diff->report, "Warning: kprobes were switched off in %s, so %s",
			       name, "the counts of points that use them are partial");
	if (tally->paused && !tally->lossy && per_second)
		kt_report_note(diff->report, "Tracing was off for a time in %s; %s", name,
			       TALLY_PAUSE_EFFECT);
	if (tally->nr_partial_points)
		kt_report_note(diff->report, "Points listed for part of the time in %s: %s; %s",
			       name, kt_human_count(tally->nr_partial_points),
			       per_run ? "their hits in that run are left out" :
					 "their rates are over that part");
}

static bool seen_before(struct diff *diff, int side, const struct tally *tally)
{
	const struct kt_trace *trace = tally->rows->trace;
	u64 key[] = { side, trace->status.start_time, trace->status.on_ns, tally->last_time };
	size_t before = diff->runs_seen.keys.n;

	return kt_dict_add(&diff->runs_seen, key, sizeof(key)) < before;
}

static int add_run(struct diff *diff, int side, struct kt_rows *rows, const char *path)
{
	const char *name = diff->repeated ? path : side_names[side];
	struct tally tally;
	int err = tally_init(&tally, rows, NULL);

	tally.skip_callers = true;
	err = err ?: tally_read(&tally);
	if (err)
		err = kt_fail(-err, "in %s: %s", name, kt_error());
	else
		err = comparison_add(&diff->comparison, side, &tally, name);
	if (!err) {
		if (diff->report->table_format == KT_TABLE_TEXT)
			kt_report_note(diff->report, "%-5s %s: %s hits %s %s, on %s",
				       side == BASE ? "Base:" : "New:", path,
				       kt_human_count(tally.hits), tally.lossy ? "kept from" : "in",
				       kt_human_ns(tally.span_ns), rows->trace->origin.release);
		if (seen_before(diff, side, &tally))
			kt_report_note(diff->report, "Warning: %s repeats an earlier run, %s", path,
				       "which makes the noise seem less than it is");
		explain_run(diff, &tally, name);
	}
	tally_free(&tally);
	return err;
}

/* Each file is closed before the next is opened, so memory does not grow with their number. */
static int add_file(struct diff *diff, int side, const char *path)
{
	struct kt_source *source;
	struct kt_rows *rows;
	int err;

	err = kt_file_open(path, &source) ?: kt_rows_open(source, diff->report->rows->query, &rows);
	if (err)
		return err;
	err = add_run(diff, side, rows, path);
	if (err)
		err = kt_rows_outcome(rows, err);
	else
		kt_failure_note(&diff->damage, kt_rows_outcome(rows, 0));
	kt_rows_close(rows);
	return err;
}

static void explain_lists(struct diff *diff, int side)
{
	const struct comparison *comparison = &diff->comparison;
	const char *name = side == NEW && diff->repeated ? "the new runs" : side_names[side];
	struct kt_out examples = {};
	u64 alone = 0, patchy = 0;

	kt_vec_each(change, &comparison->changes) {
		u32 runs = change->sides[side].runs;

		patchy += runs && runs < comparison->runs[side];
		if (!change->sides[!side].runs && ++alone <= MAX_EXAMPLES)
			kt_out_printf(&examples, "%s%s", alone > 1 ? ", " : "", change->name);
	}
	if (alone)
		kt_report_note(diff->report, "Warning: %s: %s only in %s (%s%s)",
			       "the lists of points differ", kt_human_count(alone), name,
			       kt_out_string(&examples), alone > MAX_EXAMPLES ? ", ..." : "");
	if (patchy)
		kt_report_note(diff->report, "Warning: the lists differ within %s: %s %s", name,
			       kt_human_count(patchy), "not in every run, and judged by the rest");
	kt_out_close(&examples);
}

static void explain_verdicts(struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;
	u64 up = 0, down = 0;

	kt_vec_each(change, &comparison->changes) {
		const char *verdict = measure_verdict(change_clearest(change)) ?: "";

		up += !strcmp(verdict, "up");
		down += !strcmp(verdict, "down");
	}
	kt_report_note(diff->report, "Figures are means of %u and %u runs; %s",
		       comparison->runs[BASE], comparison->runs[NEW],
		       "a spread is their standard deviation");
	kt_report_note(diff->report, "Verdicts: %s up and %s down, from %s figures that varied; %s",
		       kt_human_count(up), kt_human_count(down),
		       kt_human_count(comparison->nr_tested),
		       "noise gives any in at most 1 report of 20");
}

static void explain(struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;

	if (diff->report->table_format == KT_TABLE_TEXT) {
		kt_report_note(diff->report, "Base and New are hits per %s%s%s",
			       comparison_is_per_call(comparison) ? "call of " : "", comparison->per,
			       comparison->timed ? "; times are per call" : "");
		if (diff->repeated)
			explain_verdicts(diff);
	}
	if (!diff->repeated)
		kt_report_note(diff->report, "With one run a side, noise is unknown: %s",
			       "repeat --diff and give several files to get verdicts");
	else if (comparison->runs[BASE] == 1 || comparison->runs[NEW] == 1)
		kt_report_note(diff->report, "Warning: %s has one run, and is taken to be %s%s",
			       comparison->runs[BASE] == 1 ? "the base" : "the new side",
			       "as noisy as the other",
			       comparison->runs[BASE] == 1 ? "; each base needs its own --diff" : "");
	explain_lists(diff, BASE);
	explain_lists(diff, NEW);
}

/* Text has room only for the columns that say something. A column needs all of its flags. */
#define ONE_RUN		(1 << 0)
#define REPEATED	(1 << 1)
#define TIMED		(1 << 2)
#define TEXT		(1 << 3)
#define NOT_TEXT	(1 << 4)

static const struct {
	struct kt_heading heading;
	unsigned int needs;
} columns[] = {
	{ { "Function", -1 }, 0 },
	{ { "Module", -1 }, 0 },
	/* Text has these where they are seen first, and the other formats after the older ones. */
	{ { "Verdict", -1 }, TEXT | REPEATED },
	{ { "Measure", -1 }, TEXT | REPEATED | TIMED },
	{ { "Base", 1 }, 0 },
	{ { "New", 1 }, 0 },
	{ { "Change", 1 }, ONE_RUN },
	{ { "Percent", 1 }, 0 },
	{ { "BaseHits", 1 }, ONE_RUN },
	{ { "NewHits", 1 }, ONE_RUN },
	{ { "Basis", -1 }, ONE_RUN },
	{ { "BaseMeanNSec", 1 }, ONE_RUN | TIMED },
	{ { "NewMeanNSec", 1 }, ONE_RUN | TIMED },
	{ { "BaseSpread", 1 }, REPEATED },
	{ { "NewSpread", 1 }, REPEATED },
	{ { "BaseSelfNSec", 1 }, TIMED },
	{ { "NewSelfNSec", 1 }, TIMED },
	{ { "SelfPercent", 1 }, TIMED },
	{ { "BaseSelfSpread", 1 }, REPEATED | TIMED },
	{ { "NewSelfSpread", 1 }, REPEATED | TIMED },
	{ { "Verdict", -1 }, NOT_TEXT },
	{ { "Measure", -1 }, NOT_TEXT },
	{ { "PValue", 1 }, NOT_TEXT },
	{ { "HitsVerdict", -1 }, NOT_TEXT },
	{ { "SelfVerdict", -1 }, NOT_TEXT },
};

static bool is_shown(const struct diff *diff, size_t column)
{
	unsigned int has = TEXT | (diff->repeated ? REPEATED : ONE_RUN) |
			   (diff->comparison.timed ? TIMED : 0);

	if (diff->report->table_format != KT_TABLE_TEXT)
		has = ~TEXT;
	return !(columns[column].needs & ~has);
}

static struct kt_cell hits_cell(const struct change_side *side)
{
	return side->runs ? kt_cell_uint(side->hits) : kt_cell_unknown();
}

static struct kt_cell duration_cell(const struct change_side *side)
{
	return side->returns ? kt_cell_uint(side->total_ns / side->returns) : kt_cell_unknown();
}

static struct kt_cell percent_cell(const struct measure *measure)
{
	return kt_cell_real(100 * measure_change(measure) / measure->sides[BASE].mean, 1);
}

/* Names the measure that the verdict is about, or both if they agree on a change. */
static const char *measure_name(const struct change *change)
{
	const struct measure *hits = &change->measures[MEASURE_HITS];
	const struct measure *self = &change->measures[MEASURE_SELF];

	if (!measure_verdict(change_clearest(change)))
		return NULL;
	if (hits->p_value <= COMPARISON_RISK && self->p_value <= COMPARISON_RISK &&
	    !strcmp(measure_verdict(hits), measure_verdict(self)))
		return "both";
	return change_clearest(change) == hits ? "hits" : "self";
}

static void print_change(const struct diff *diff, struct kt_table *table,
			 const struct change *change, unsigned int decimals)
{
	const struct measure *hits = &change->measures[MEASURE_HITS];
	const struct measure *self = &change->measures[MEASURE_SELF];
	struct kt_cell verdict = kt_cell_text(measure_verdict(change_clearest(change)));
	struct kt_cell measure = kt_cell_text(measure_name(change));
	struct kt_cell cells[ARRAY_SIZE(columns)] = {
		kt_cell_text(change->name),
		kt_cell_text(change->module),
		verdict, measure,
		kt_cell_real(kt_stats_mean(&hits->sides[BASE]), decimals),
		kt_cell_real(kt_stats_mean(&hits->sides[NEW]), decimals),
		kt_cell_real(measure_change(hits), decimals),
		percent_cell(hits),
		hits_cell(&change->sides[BASE]),
		hits_cell(&change->sides[NEW]),
		kt_cell_text(change->partial ? "partial" :
			     diff->comparison.inexact ? "kept" : "exact"),
		duration_cell(&change->sides[BASE]),
		duration_cell(&change->sides[NEW]),
		kt_cell_real(kt_stats_spread(&hits->sides[BASE]), decimals),
		kt_cell_real(kt_stats_spread(&hits->sides[NEW]), decimals),
		kt_cell_real(kt_stats_mean(&self->sides[BASE]), 1),
		kt_cell_real(kt_stats_mean(&self->sides[NEW]), 1),
		percent_cell(self),
		kt_cell_real(kt_stats_spread(&self->sides[BASE]), 1),
		kt_cell_real(kt_stats_spread(&self->sides[NEW]), 1),
		verdict, measure,
		kt_cell_real(change_clearest(change)->p_value, 6),
		kt_cell_text(measure_verdict(hits)),
		kt_cell_text(measure_verdict(self)),
	};
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (is_shown(diff, i))
			cells[count++] = cells[i];
	kt_table_row(table, cells);
}

static void print(const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;
	struct kt_report *report = diff->report;
	bool text = report->table_format == KT_TABLE_TEXT;
	unsigned int decimals = comparison_is_per_call(comparison) ? 3 : 1;
	struct kt_heading headings[ARRAY_SIZE(columns)];
	struct kt_table *table;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (is_shown(diff, i))
			headings[count++] = columns[i].heading;
	table = kt_table_begin(report->out, report->table_format, headings, count,
			       text ? KT_TABLE_FIT : 0);
	kt_vec_each(change, &comparison->changes)
		if (change->sides[BASE].hits || change->sides[NEW].hits)
			print_change(diff, table, change, text ? decimals : 6);
	kt_table_end(table);
}

static int run(struct kt_report *report)
{
	struct diff diff = {
		.report = report, .repeated = bases.gl_pathc > 1 || report->nr_more_paths,
	};
	int err = 0;

	if (report->dry_run)
		return 0;
	diff.comparison.per = per ?: diff.repeated ? "run" : "second";
	for (size_t i = 0; i < bases.gl_pathc && !err; i++)
		err = add_file(&diff, BASE, bases.gl_pathv[i]);
	err = err ?: add_run(&diff, NEW, report->rows, report->path ?: "the live rings");
	for (size_t i = 0; i < report->nr_more_paths && !err; i++)
		err = add_file(&diff, NEW, report->more_paths[i]);
	if (!err) {
		comparison_judge(&diff.comparison);
		explain(&diff);
		print(&diff);
		err = kt_out_flush(report->out) ?: kt_failure_repeat(&diff.damage);
	}
	comparison_free(&diff.comparison);
	kt_dict_free(&diff.runs_seen);
	return err;
}

static int check(const char *format __maybe_unused, const char *path,
		 const struct kt_query *query __maybe_unused)
{
	size_t from_stdin = 0;

	for (size_t i = 0; i < bases.gl_pathc; i++)
		from_stdin += !strcmp(bases.gl_pathv[i], "-");
	if (from_stdin + (path && !strcmp(path, "-")) > 1)
		return kt_usage_error("only one of the traces can be standard input");
	if (from_stdin && isatty(STDIN_FILENO))
		return kt_usage_error("standard input is a terminal, not a trace");
	return 0;
}

/* A file's name stands for itself, whatever it holds. Anything else may be a pattern. */
static int parse_base(const char *arg)
{
	bool exists = !access(arg, F_OK);
	struct kt_out pattern = {};
	int err;

	for (const char *at = arg; *at; at++) {
		if (exists && strchr("*?[\\", *at))
			kt_out_char(&pattern, '\\');
		kt_out_char(&pattern, *at);
	}
	err = glob(kt_out_string(&pattern), GLOB_NOCHECK | (bases.gl_pathc ? GLOB_APPEND : 0), NULL,
		   &bases);
	kt_out_close(&pattern);
	return err ? kt_usage_error("cannot list the files that match '%s'", arg) : 0;
}

static const struct kt_option diff_options[] = {
	{ "diff", "BASE", "what changed since the trace BASE; give several a side for verdicts",
	  .parse = parse_base, .flags = KT_OPT_SELECTS },
	{ "per", "UNIT", "compare hits per second, per run, or per call of this function",
	  .stores = &per },
	{}
};

const struct kt_view kt_diff_view = {
	.options = diff_options,
	.formats = KT_TABLE_FORMATS,
	.takes_several = true,
	.check = check,
	.run = run,
};
