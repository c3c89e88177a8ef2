// SPDX-License-Identifier: GPL-2.0-only
#include "control/calibrate.h"
#include "control/tracer_items.h"
#include "items/counters.h"
#include "items/globals.h"
#include "items/lock_calls.h"

static struct kt_perf_event chosen_counters[KT_MAX_COUNTERS];
static u32 nr_chosen_counters;
static struct cpumask lost_counters;
static u64 sched_time;

static int start_counters(struct kt_instance *tracer, const struct kt_perf_event *wanted, u32 count,
			  const struct cpumask *cpus, u32 *culprit)
{
	struct kt_counters *counters;

	if (!count || !tracer->plan.installed)
		return 0;
	counters = kt_counters_new(wanted, count, cpus, culprit);
	return PTR_ERR_OR_ZERO(counters) ?:
	       kt_items_start_counters(&tracer->session, &tracer->items, counters);
}

int kt_tracer_counters_start(struct kt_instance *tracer)
{
	u32 culprit;

	return start_counters(tracer, chosen_counters, nr_chosen_counters,
			      &tracer->session.chosen_cpus, &culprit);
}

void kt_tracer_counters_stop(struct kt_instance *tracer)
{
	unsigned int cpu;

	if (!tracer->items.counters)
		return;
	for_each_online_cpu(cpu)
		if (kt_tracer_counters_lost(tracer, cpu))
			cpumask_set_cpu(cpu, &lost_counters);
	kt_items_stop_counters(&tracer->session, &tracer->items);
}

void kt_tracer_counters_follow_cpus(struct kt_instance *tracer)
{
	if (tracer->items.counters)
		kt_counters_set_cpus(tracer->items.counters, &tracer->session.chosen_cpus);
}

bool kt_tracer_counters_lost(const struct kt_instance *tracer, unsigned int cpu)
{
	if (tracer->items.counters && cpu_online(cpu) && kt_session_chose(&tracer->session, cpu) &&
	    kt_counters_missing(tracer->items.counters, cpu))
		return true;
	return cpumask_test_cpu(cpu, &lost_counters);
}

void kt_tracer_counters_clear(void)
{
	cpumask_clear(&lost_counters);
}

/* The old set has to leave the hardware before the new one can be tried. */
static int set_counters(struct kt_instance *tracer, struct kt_config *config,
			const struct cpumask *cpus)
{
	int err;

	kt_tracer_counters_stop(tracer);
	err = start_counters(tracer, config->counters, config->nr_counters, cpus, &config->culprit);
	if (err && kt_tracer_counters_start(tracer))
		cpumask_copy(&lost_counters, cpu_online_mask);
	if (err)
		return err;
	nr_chosen_counters = config->nr_counters;
	memcpy(chosen_counters, config->counters, sizeof(chosen_counters));
	return 0;
}

/* The settings that turn a source on or off, as KT_SET_* bits. */
static u32 switch_bits(bool locks, bool sched, bool contention)
{
	return (locks ? KT_SET_LOCKS : 0) | (sched ? KT_SET_SCHED : 0) |
	       (contention ? KT_SET_CONTENTION : 0);
}

static u32 switches_of(const struct kt_plan *plan)
{
	return switch_bits(plan->locks, plan->session->sched, plan->session->contention);
}

static void plan_switches(struct kt_plan *plan, u32 on)
{
	plan->locks = on & KT_SET_LOCKS;
	plan->session->sched = on & KT_SET_SCHED;
	plan->session->contention = on & KT_SET_CONTENTION;
	kt_calibrate_add_sites(plan);
}

/* Turning them off cannot fail. */
static int set_switches(struct kt_instance *tracer, u32 on)
{
	struct kt_plan *plan = &tracer->plan;
	u32 before = switches_of(plan);
	int err;

	if (on == before)
		return 0;
	plan_switches(plan, on);
	err = on & ~before ? kt_plan_attach(plan) : 0;
	if (err)
		plan_switches(plan, before);
	if ((on ^ before) & KT_SET_LOCKS)
		kt_items_set_locks(&tracer->session, plan->locks);
	if (!err && (on ^ before) & KT_SET_SCHED)
		sched_time = kt_cycles();
	kt_plan_detach(plan);
	return err;
}

int kt_tracer_items_set(struct kt_instance *tracer, struct kt_config *config,
			const struct cpumask *cpus)
{
	u32 before = switches_of(&tracer->plan);
	u32 asked = switch_bits(config->locks, config->sched, config->contention);
	u32 wanted = (before & ~config->set) | (asked & config->set);
	struct kt_globals *globals = NULL;
	int err = 0;

	if ((config->set & KT_SET_LOCKS && config->locks > 1) ||
	    (config->set & KT_SET_SCHED && config->sched > 1) ||
	    (config->set & KT_SET_CONTENTION && config->contention > 1))
		return -EINVAL;
	if (wanted & KT_SET_LOCKS && KT_LOCK_OBSTACLE != 0)
		return -EOPNOTSUPP;
	if (config->set & KT_SET_COUNTERS)
		err = kt_counters_check(config, cpus, tracer->items.counters);
	if (!err && config->set & KT_SET_GLOBALS)
		globals = kt_globals_new(config);
	if (err || IS_ERR(globals))
		return err ?: PTR_ERR(globals);
	if (config->set & KT_SET_DRY_RUN)
		goto free_globals;

	err = set_switches(tracer, wanted | before);
	if (!err && config->set & KT_SET_COUNTERS)
		err = set_counters(tracer, config, cpus);
	set_switches(tracer, err ? before : wanted);
	if (!err && config->set & KT_SET_GLOBALS) {
		kt_items_set_globals(&tracer->session, &tracer->items, globals);
		return 0;
	}
free_globals:
	kt_globals_free(globals);
	return err;
}

void kt_tracer_items_get(const struct kt_instance *tracer, struct kt_config *config)
{
	config->locks = tracer->plan.locks;
	config->sched = tracer->session.sched;
	config->sched_time = sched_time;
	config->contention = tracer->session.contention;
	config->nr_counters = nr_chosen_counters;
	memcpy(config->counters, chosen_counters, nr_chosen_counters * sizeof(*chosen_counters));
	kt_globals_get(tracer->items.globals, config);
}

void kt_tracer_items_reset(struct kt_instance *tracer)
{
	set_switches(tracer, 0);
	nr_chosen_counters = 0;
	kt_items_set_globals(&tracer->session, &tracer->items, NULL);
}
