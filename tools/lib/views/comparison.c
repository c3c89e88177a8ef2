// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/comparison.h"

#include <math.h>

#include "lib/rows/function.h"

/*
 * A few runs can agree exactly by chance, above all in small counts. So a spread is taken to
 * be at least half a step of its measure, and at least this share of the mean.
 */
#define LEAST_SPREAD	0.001

/* What one run says about one change. */
struct reading {
	bool traced, partial;
	const char *module;	/* each load of the module has its own string */
	u64 hits, returns, total_ns, self_ns, nr_self;
	double rate;
};

/* By the index of their changes. */
struct readings {
	struct reading *at;
	size_t n, cap;
};

static u32 find_change(struct comparison *comparison, const struct tally_group *group,
		       struct kt_out *key)
{
	size_t start = strlen(group->module ?: "") + 1;
	const char *kept;
	char *clone;
	u32 id;

	kt_out_reset(key);
	kt_out_bytes(key, group->module ?: "", start);
	kt_out_cell_raw(key, group->name);
	clone = strchr(kt_out_string(key) + start, '.');
	if (clone && kt_is_clone_suffix(clone))
		key->pos = clone;
	id = kt_dict_add(&comparison->names, key->buf, kt_out_length(key));
	kept = comparison->names.keys.at[id].data;
	if (id == comparison->changes.n)
		*kt_vec_push(&comparison->changes) = (struct change){
			.name = kept + start, .module = group->module ? kept : NULL,
		};
	return id;
}

static void read_group(struct reading *reading, const struct tally *tally,
		       const struct tally_group *group)
{
	const struct tally_measures *measures = group->measures;

	/* Rates can be added only if they cover the same period. */
	if (reading->traced && reading->module != group->module)
		reading->rate = NAN;
	reading->traced = true;
	reading->module = group->module;
	reading->partial |= group->partial;
	reading->hits += group->hits;
	reading->rate += tally_rate(tally, group);
	if (!measures)
		return;
	reading->returns += measures->ns.count;
	reading->total_ns += measures->ns.sum;
	reading->self_ns += measures->self_ns;
	reading->nr_self += measures->nr_net;
}

static void read_run(struct comparison *comparison, const struct tally *tally,
		     struct readings *readings)
{
	struct kt_out key = {};

	kt_vec_each(group, &tally->groups) {
		u32 id = find_change(comparison, group, &key);

		while (readings->n <= id)
			kt_vec_push(readings);
		read_group(&readings->at[id], tally, group);
	}
	kt_out_close(&key);
}

/* The hits of the functions that @comparison->per names. */
static struct reading read_unit(const struct comparison *comparison,
				const struct readings *readings)
{
	struct reading unit = {};

	kt_vec_each(reading, readings) {
		const struct change *change = &comparison->changes.at[reading - readings->at];

		if (!function_is(comparison->per, change->module, change->name))
			continue;
		unit.partial |= reading->partial;
		unit.hits += reading->hits;
		unit.rate += reading->rate;
	}
	return unit;
}

static double hits_per_unit(const struct comparison *comparison, const struct tally *tally,
			    const struct reading *reading, const struct reading *unit)
{
	if (comparison_is_per(comparison, "second"))
		return reading->rate;
	if (comparison_is_per(comparison, "run"))
		return reading->partial || tally->lossy ? NAN : (double)reading->hits;
	/* A partial count covers a different period from the other, so only rates compare. */
	if (reading->partial || unit->partial)
		return reading->rate / unit->rate;
	return (double)reading->hits / (double)unit->hits;
}

static void add_reading(struct change *change, int which, const struct reading *reading,
			double per_unit)
{
	struct measure *hits = &change->measures[MEASURE_HITS];
	struct measure *self = &change->measures[MEASURE_SELF];
	struct change_side *side = &change->sides[which];

	side->runs++;
	side->hits += reading->hits;
	side->returns += reading->returns;
	side->total_ns += reading->total_ns;
	change->partial |= reading->partial;

	kt_stats_add(&hits->sides[which], per_unit);
	if (reading->hits && isfinite(per_unit))
		hits->step = fmax(hits->step, per_unit / (double)reading->hits);
	if (reading->nr_self)
		kt_stats_add(&self->sides[which],
			     (double)reading->self_ns / (double)reading->nr_self);
	self->step = 1;
}

int comparison_add(struct comparison *comparison, int side, const struct tally *tally,
		   const char *name)
{
	struct readings readings = {};
	struct reading unit = { .hits = 1 };

	read_run(comparison, tally, &readings);
	if (comparison_is_per_call(comparison))
		unit = read_unit(comparison, &readings);
	kt_vec_each(reading, &readings)
		if (reading->traced && unit.hits)
			add_reading(&comparison->changes.at[reading - readings.at], side, reading,
				    hits_per_unit(comparison, tally, reading, &unit));
	free(readings.at);
	if (!unit.hits)
		return kt_fail(ENOENT, "cannot count per call of %s: it has no hits in %s",
			       comparison->per, name);
	comparison->runs[side]++;
	comparison->inexact |= !tally->exact;
	comparison->timed |= tally->returns;
	return 0;
}

/* Returns whether the test counts as one. What is the same in every run cannot fail it. */
static bool test(struct measure *measure)
{
	const struct kt_stats *base = &measure->sides[BASE], *new = &measure->sides[NEW];
	double least = fmax(measure->step / 2, LEAST_SPREAD * fmax(base->mean, new->mean));

	measure->p_alone = kt_stats_p_value(base, new, least > 0 ? least : 1);
	measure->p_value = measure->p_alone;
	return !isnan(measure->p_alone) &&
	       (base->mean != new->mean || base->squares > 0 || new->squares > 0);
}

const char *measure_verdict(const struct measure *measure)
{
	if (isnan(measure->p_value))
		return NULL;
	if (measure->p_value > COMPARISON_RISK)
		return "noise";
	return measure_change(measure) > 0 ? "up" : "down";
}

/* NAN comes last. */
static int least_first(double a, double b)
{
	return KT_CMP(!!isnan(a), !!isnan(b)) ?: KT_CMP(a, b);
}

const struct measure *change_clearest(const struct change *change)
{
	const struct measure *hits = &change->measures[MEASURE_HITS];
	const struct measure *self = &change->measures[MEASURE_SELF];

	return least_first(self->p_alone, hits->p_alone) < 0 ? self : hits;
}

static int clearest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return least_first(change_clearest(a)->p_alone, change_clearest(b)->p_alone) ?:
	       least_first(-fabs(measure_change(&a->measures[MEASURE_HITS])),
			   -fabs(measure_change(&b->measures[MEASURE_HITS]))) ?:
	       KT_CMP(b->sides[BASE].hits + b->sides[NEW].hits,
		      a->sides[BASE].hits + a->sides[NEW].hits) ?:
	       strcmp(a->name, b->name) ?: strcmp(a->module ?: "", b->module ?: "");
}

void comparison_judge(struct comparison *comparison)
{
	KT_VEC(double *) p_values = {};

	kt_vec_each(change, &comparison->changes)
		for (int i = 0; i < NR_MEASURES; i++)
			if (test(&change->measures[i]))
				*kt_vec_push(&p_values) = &change->measures[i].p_value;
	kt_stats_adjust(p_values.at, p_values.n);
	comparison->nr_tested = p_values.n;
	free(p_values.at);
	kt_vec_sort(&comparison->changes, clearest_first);
}

void comparison_free(struct comparison *comparison)
{
	kt_dict_free(&comparison->names);
	free(comparison->changes.at);
}
