// SPDX-License-Identifier: GPL-2.0-only
/* --diff: how the hits of each function changed from one trace to another. */
#include <math.h>
#include <unistd.h>

#include "lib/file/file.h"
#include "lib/out/number.h"
#include "lib/rows/function.h"
#include "lib/views/tally.h"
#include "lib/views/views.h"

#define MAX_EXAMPLES	3

enum { BASE, NEW, NR_SIDES };

static const char * const side_names[NR_SIDES] = { "the base", "the new trace" };
static const char *base_path, *per;

/* All the functions of one name in one module: addresses and clones vary from build to build. */
struct change {
	const char *name, *module;
	struct side {
		bool traced, partial;
		const char *module;	/* each load of the module has its own string */
		u64 hits, returns, total_ns;
		double rate;
	} sides[NR_SIDES];
	double change;
};

struct diff {
	struct kt_report *report;
	struct tally tallies[NR_SIDES];
	struct kt_dict names;	/* the module, a NUL and the function */
	KT_VEC(struct change) changes;
};

static struct change *change_of(struct diff *diff, const struct tally_group *group,
				struct kt_out *key)
{
	size_t start = strlen(group->module ?: "") + 1;
	char *clone;
	u32 id;

	kt_out_reset(key);
	kt_out_bytes(key, group->module ?: "", start);
	kt_out_cell_raw(key, group->name);
	clone = strchr(kt_out_string(key) + start, '.');
	if (clone && kt_is_clone_suffix(clone))
		key->pos = clone;
	id = kt_dict_add(&diff->names, key->buf, kt_out_length(key));
	if (id == diff->changes.n)
		*kt_vec_push(&diff->changes) = (struct change){
			.name = diff->names.keys.at[id].data + start, .module = group->module,
		};
	return &diff->changes.at[id];
}

static void gather(struct diff *diff, int which)
{
	const struct tally *tally = &diff->tallies[which];
	struct kt_out key = {};

	kt_vec_each(group, &tally->groups) {
		struct side *side = &change_of(diff, group, &key)->sides[which];
		const struct kt_histogram *ns = tally_times(group);

		/* Rates can be added only if they cover the same period. */
		if (side->traced && side->module != group->module)
			side->rate = NAN;
		side->traced = true;
		side->module = group->module;
		side->partial |= group->partial;
		side->hits += group->hits;
		side->rate += tally_rate(tally, group);
		side->returns += ns ? ns->count : 0;
		side->total_ns += ns ? ns->sum : 0;
	}
	kt_out_close(&key);
}

/* Compares rates if either count is partial, because the counts then cover different periods. */
static int divide_by_calls(struct diff *diff, int which)
{
	struct side unit = {};

	kt_vec_each(change, &diff->changes) {
		const struct side *side = &change->sides[which];

		if (!function_is(per, change->module, change->name))
			continue;
		unit.partial |= side->partial;
		unit.hits += side->hits;
		unit.rate += side->rate;
	}
	if (!unit.hits)
		return kt_fail(ENOENT, "cannot count per call of %s: it has no hits in %s", per,
			       side_names[which]);
	kt_vec_each(change, &diff->changes) {
		struct side *side = &change->sides[which];

		if (side->partial || unit.partial)
			side->rate /= unit.rate;
		else
			side->rate = (double)side->hits / (double)unit.hits;
	}
	return 0;
}

static double rate_of(const struct side *side)
{
	return side->traced ? side->rate : NAN;
}

/* Changes that cannot be known come last. */
static int largest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return KT_CMP(!!isnan(a->change), !!isnan(b->change)) ?:
	       KT_CMP(fabs(b->change), fabs(a->change)) ?:
	       KT_CMP(b->sides[BASE].hits + b->sides[NEW].hits,
		      a->sides[BASE].hits + a->sides[NEW].hits) ?:
	       strcmp(a->name, b->name) ?: strcmp(a->module ?: "", b->module ?: "");
}

static void explain_side(struct diff *diff, int which)
{
	const struct tally *tally = &diff->tallies[which];
	const char *name = side_names[which];
	struct kt_out examples = {};
	u64 alone = 0;

	kt_vec_each(change, &diff->changes)
		if (!change->sides[!which].traced && ++alone <= MAX_EXAMPLES)
			kt_out_printf(&examples, "%s%s", alone > 1 ? ", " : "", change->name);
	if (alone)
		kt_report_note(diff->report, "Warning: %s: %s only in %s (%s%s)",
			       "the lists of points differ", kt_human_count(alone), name,
			       kt_out_string(&examples), alone > MAX_EXAMPLES ? ", ..." : "");
	kt_out_close(&examples);
	if (tally->lossy)
		kt_report_note(diff->report, "Warning: %s lost records, and %s%s", name,
			       "its figures are of those that were kept",
			       per ? "" : "; rates are unknown, but --per FUNC compares the counts");
	else if (!tally->exact)
		kt_report_note(diff->report, "Hits in %s count kept records", name);
	if (tally->silenced)
		kt_report_note(diff->report, "Warning: kprobes were switched off in %s, so %s",
			       name, "the counts of points that use them are partial");
	if (tally->paused && !tally->lossy && !per)
		kt_report_note(diff->report, "Tracing was off for a time in %s; %s", name,
			       TALLY_PAUSE_EFFECT);
	if (tally->nr_partial_points)
		kt_report_note(diff->report, "Points listed for part of the time in %s: %s; %s",
			       name, kt_human_count(tally->nr_partial_points),
			       "their rates are over that part");
}

static void explain(struct diff *diff)
{
	if (diff->report->table_format == KT_TABLE_TEXT) {
		for (int which = 0; which < NR_SIDES; which++) {
			const struct tally *tally = &diff->tallies[which];

			kt_report_note(diff->report, "%-5s %s: %s hits %s %s, on %s",
				       which == BASE ? "Base:" : "New:",
				       which == BASE ? base_path :
						       diff->report->path ?: "the live rings",
				       kt_human_count(tally->hits), tally->lossy ? "kept from" : "in",
				       kt_human_ns(tally->span_ns),
				       tally->rows->trace->origin.release);
		}
		kt_report_note(diff->report, "Base, New and Change are hits per %s%s",
			       per ? "call of " : "second", per ?: "");
	}
	explain_side(diff, BASE);
	explain_side(diff, NEW);
}

static struct kt_cell hits_cell(const struct side *side)
{
	return side->traced ? kt_cell_uint(side->hits) : kt_cell_unknown();
}

static struct kt_cell mean_cell(const struct side *side)
{
	return side->returns ? kt_cell_uint(side->total_ns / side->returns) : kt_cell_unknown();
}

static const char *basis(const struct diff *diff, const struct change *change)
{
	if (change->sides[BASE].partial || change->sides[NEW].partial)
		return "partial";
	return diff->tallies[BASE].exact && diff->tallies[NEW].exact ? "exact" : "kept";
}

static void print(struct diff *diff)
{
	static const struct kt_heading headings[] = {
		{ "Function", -1 }, { "Module", -1 }, { "Base", 1 }, { "New", 1 }, { "Change", 1 },
		{ "Percent", 1 }, { "BaseHits", 1 }, { "NewHits", 1 }, { "Basis", -1 },
		{ "BaseMeanNSec", 1 }, { "NewMeanNSec", 1 },
	};
	struct kt_report *report = diff->report;
	bool text = report->table_format == KT_TABLE_TEXT;
	bool timed = !text || diff->tallies[BASE].returns || diff->tallies[NEW].returns;
	unsigned int decimals = text ? (per ? 3 : 1) : 6;
	struct kt_table *table;

	table = kt_table_begin(report->out, report->table_format, headings,
			       ARRAY_SIZE(headings) - (timed ? 0 : 2), text ? KT_TABLE_FIT : 0);
	kt_vec_each(change, &diff->changes) {
		const struct side *base = &change->sides[BASE], *new = &change->sides[NEW];

		if (!base->hits && !new->hits)
			continue;
		kt_table_row(table, (struct kt_cell[]){
			kt_cell_text(change->name),
			kt_cell_text(change->module),
			kt_cell_real(rate_of(base), decimals),
			kt_cell_real(rate_of(new), decimals),
			kt_cell_real(change->change, decimals),
			kt_cell_real(100 * change->change / base->rate, 1),
			hits_cell(base), hits_cell(new),
			kt_cell_text(basis(diff, change)),
			mean_cell(base), mean_cell(new),
		});
	}
	kt_table_end(table);
}

static int compare(struct diff *diff, struct kt_rows *base)
{
	struct kt_rows *rows[NR_SIDES] = { base, diff->report->rows };
	int err = 0;

	for (int which = 0; which < NR_SIDES && !err; which++) {
		struct tally *tally = &diff->tallies[which];

		err = tally_init(tally, rows[which], NULL);
		tally->skip_callers = true;
		err = err ?: tally_read(tally);
		if (err)
			return kt_fail(-err, "in %s: %s", side_names[which], kt_error());
		gather(diff, which);
		if (per)
			err = divide_by_calls(diff, which);
	}
	if (err)
		return err;
	kt_vec_each(change, &diff->changes)
		change->change = rate_of(&change->sides[NEW]) - rate_of(&change->sides[BASE]);
	kt_vec_sort(&diff->changes, largest_first);
	explain(diff);
	print(diff);
	return kt_out_flush(diff->report->out);
}

static int run(struct kt_report *report)
{
	struct diff diff = { .report = report };
	struct kt_source *source;
	struct kt_rows *base;
	int err;

	if (report->dry_run)
		return 0;
	err = kt_file_open(base_path, &source) ?:
	      kt_rows_open(source, report->rows->query, &base);
	if (err)
		return err;
	err = kt_rows_outcome(base, compare(&diff, base));
	for (int which = 0; which < NR_SIDES; which++)
		tally_free(&diff.tallies[which]);
	kt_dict_free(&diff.names);
	free(diff.changes.at);
	kt_rows_close(base);
	return err;
}

static int check(const char *format __maybe_unused, const char *path,
		 const struct kt_query *query __maybe_unused)
{
	if (strcmp(base_path, "-"))
		return 0;
	if (path && !strcmp(path, "-"))
		return kt_usage_error("only one of the two traces can be standard input");
	if (isatty(STDIN_FILENO))
		return kt_usage_error("standard input is a terminal, not a trace");
	return 0;
}

static const struct kt_option diff_options[] = {
	{ "diff", "BASE", "what changed since the trace file BASE, in hits per second",
	  .stores = &base_path, .flags = KT_OPT_SELECTS },
	{ "per", "FUNC", "compare hits per call of FUNC instead", .stores = &per },
	{}
};

const struct kt_view kt_diff_view = {
	.options = diff_options,
	.formats = KT_TABLE_FORMATS,
	.check = check,
	.run = run,
};
