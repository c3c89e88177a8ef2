// SPDX-License-Identifier: GPL-2.0-only
#include "lib/record/budget.h"

#include "lib/trace/trace.h"

#define IGNORED_WINDOWS	2
/* A longer past would dilute the present. */
#define MAX_WINDOWS	100
/* Aim below the budget, or noise would bring one edit after another. */
#define HEADROOM	0.9
/* Where the points that must stay leave less, the others still get this much of the budget. */
#define LEAST_PART	0.25

struct kt_budget_cpu {
	u64 records, extra_ns;			/* as last read */
	double fixed_ns;			/* the same, of what no drop can save */
	double poll_ns;				/* a part of that */
	u32 streak;				/* ticks in a row that a drop could help */
};

struct kt_budget_tally {
	struct kt_point point;		/* as last read */
	u64 hits;			/* since the watch began */
	u64 peaks[IGNORED_WINDOWS];	/* of those, in its busiest windows; falling */
};

void kt_budget_free(struct kt_budget *budget)
{
	free(budget->drops.at);
	free(budget->tallies.at);
	free(budget->cpus.at);
}

static struct kt_budget_cpu *cpu_state(struct kt_budget *budget, u32 cpu)
{
	while (budget->cpus.n <= cpu)
		kt_vec_push(&budget->cpus);
	return &budget->cpus.at[cpu];
}

static void watch(struct kt_budget *budget, u32 cpu, double debt_ns)
{
	budget->watching = true;
	budget->debt_ns = debt_ns;
	budget->cpu = cpu;
	budget->readings = 0;
	budget->tallies.n = 0;
}

/* Since the last tick. It takes every record for a hit, which errs towards a closer look. */
static double spend(const struct kt_budget *budget, struct kt_budget_cpu *state,
		    const struct kt_cpu_status *cpu, u64 tick_ns)
{
	struct kt_budget_cpu last = *state;

	state->records = cpu->records;
	state->extra_ns = cpu->return_cost_ns + cpu->probe_cost_ns;
	state->poll_ns += budget->poll_share * (double)tick_ns;
	state->fixed_ns = state->poll_ns +
			  (double)(cpu->lock_cost_ns + cpu->pass_cost_ns + cpu->sample_cost_ns +
				   cpu->event_cost_ns);
	return (double)(state->records - last.records) * (budget->hit_ns + budget->record_ns) +
	       (double)state->extra_ns - (double)last.extra_ns + state->fixed_ns - last.fixed_ns;
}

bool kt_budget_tick(struct kt_budget *budget, u64 now_ns, const struct kt_cpu_status *cpus,
		    size_t count)
{
	u64 tick_ns = budget->tick_ns ? now_ns - budget->tick_ns : 0;
	double allowed_ns = budget->share * (double)tick_ns;
	double most_ns = 0;
	u32 busiest = 0;

	for (size_t i = 0; i < count; i++) {
		struct kt_budget_cpu *state = cpu_state(budget, cpus[i].cpu);
		double fixed_before_ns = state->fixed_ns;
		double ns = spend(budget, state, &cpus[i], tick_ns);
		bool over = budget->tick_ns && ns > allowed_ns;
		bool hot = ns - (state->fixed_ns - fixed_before_ns) > allowed_ns * LEAST_PART;

		state->streak = over && hot ? state->streak + 1 : 0;
		if (over && ns > most_ns) {
			most_ns = ns;
			busiest = cpus[i].cpu;
		}
	}
	budget->tick_ns = now_ns;

	/* A CPU that has gone quiet gives way to one that stays over. */
	if (most_ns > 0 &&
	    (!budget->watching || (!cpu_state(budget, budget->cpu)->streak &&
				   cpu_state(budget, busiest)->streak > IGNORED_WINDOWS)))
		watch(budget, busiest, most_ns - allowed_ns);
	return budget->watching;
}

static void add_window(struct kt_budget_tally *tally, u64 hits)
{
	tally->hits += hits;
	for (int i = 0; i < IGNORED_WINDOWS; i++) {
		u64 lesser = KT_MIN(tally->peaks[i], hits);

		tally->peaks[i] = KT_MAX(tally->peaks[i], hits);
		hits = lesser;
	}
}

/* False if a count has gone back, as they all do when someone edits the list. */
static bool take_reading(struct kt_budget *budget, const struct kt_point *points, size_t count)
{
	typeof(budget->tallies) old = budget->tallies;
	bool sound = true;
	size_t known = 0;

	budget->tallies = (typeof(old)){};
	for (size_t i = 0; i < count; i++) {
		struct kt_budget_tally *tally = kt_vec_push(&budget->tallies);

		if (known < old.n && !kt_point_by_address(&old.at[known].point, &points[i]))
			*tally = old.at[known++];
		sound &= points[i].hits >= tally->point.hits;
		if (budget->readings)
			add_window(tally, points[i].hits - tally->point.hits);
		tally->point = points[i];
	}
	free(old.at);
	return sound && known == old.n;
}

static u64 steady_hits(const struct kt_budget_tally *tally)
{
	u64 hits = tally->hits;

	for (int i = 0; i < IGNORED_WINDOWS; i++)
		hits -= tally->peaks[i];
	return hits;
}

static double hit_cost_ns(const struct kt_budget *budget, const struct kt_point *point)
{
	double ns = budget->hit_ns + budget->record_ns;

	if (point->flags & KT_POINTF_RETURNS)
		return ns + budget->record_ns +
		       (point->flags & KT_POINTF_WRAP ? budget->wrap_ns : budget->return_ns);
	return kt_point_may_use_kprobe(point) ? ns + budget->probe_ns : ns;
}

/* Of the CPU's time. */
static double share_of(const struct kt_budget *budget, const struct kt_point *point)
{
	return (double)point->removed_rate * hit_cost_ns(budget, point) / NSEC_PER_SEC;
}

static int by_share(const void *a, const void *b, void *budget)
{
	return KT_CMP(share_of(budget, b), share_of(budget, a)) ?: kt_point_by_address(a, b);
}

/*
 * Fills ->drops from the steady hits, which were made in @span_ns. @kept is the
 * share of the CPU's time that no drop can free.
 */
static void choose(struct kt_budget *budget, double span_ns, double kept)
{
	double droppable = 0, freed = 0;
	size_t count = 0;

	kt_vec_each(tally, &budget->tallies) {
		struct kt_point point = tally->point;

		point.removed_rate = (u64)((double)steady_hits(tally) * NSEC_PER_SEC / span_ns);
		if (point.flags & budget->keep_flags) {
			kept += share_of(budget, &point);
		} else if (point.removed_rate) {
			droppable += share_of(budget, &point);
			*kt_vec_push(&budget->drops) = point;
		}
	}
	budget->out_of_reach |= kept > budget->share;
	if (!budget->drops.n || droppable <= KT_MAX(budget->share - kept,
						    budget->share * LEAST_PART)) {
		budget->drops.n = 0;
		return;
	}

	qsort_r(budget->drops.at, budget->drops.n, sizeof(struct kt_point), by_share, budget);
	while (count < budget->drops.n) {
		/* The workload takes over the time that is freed, and hits the rest more often. */
		double aim = budget->share * HEADROOM * KT_MAX(1 - freed, 0.1);

		if (droppable - freed <= KT_MAX(aim - kept, aim * LEAST_PART))
			break;
		freed += share_of(budget, &budget->drops.at[count++]);
	}
	budget->drops.n = count;
}

bool kt_budget_look(struct kt_budget *budget, u64 now_ns, const struct kt_point *points,
		    size_t count)
{
	double span_ns = (double)(now_ns - budget->begin_ns);
	double all_fixed_ns = cpu_state(budget, budget->cpu)->fixed_ns;
	double fixed_ns = all_fixed_ns - budget->begin_fixed_ns, ns = fixed_ns;
	u32 windows = budget->readings;

	budget->drops.n = 0;
	if (!take_reading(budget, points, count)) {
		watch(budget, budget->cpu, 0);
		return false;
	}
	if (!budget->readings++) {
		budget->begin_ns = now_ns;
		budget->begin_fixed_ns = all_fixed_ns;
		return false;
	}

	kt_vec_each(tally, &budget->tallies)
		ns += (double)tally->hits * hit_cost_ns(budget, &tally->point);
	if (budget->debt_ns + ns <= budget->share * span_ns || windows > MAX_WINDOWS)
		budget->watching = false;
	else if (windows > IGNORED_WINDOWS)
		choose(budget, span_ns * (windows - IGNORED_WINDOWS) / windows, fixed_ns / span_ns);
	if (!budget->drops.n)
		return false;

	/* The tick in which the edit falls says nothing about the list that it leaves. */
	budget->watching = false;
	budget->tick_ns = 0;
	return true;
}
