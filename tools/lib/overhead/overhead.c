// SPDX-License-Identifier: GPL-2.0-only
#include "lib/overhead/overhead.h"

#include "lib/out/number.h"
#include "lib/pmu/sampler.h"

/* The kernel counts busy time in ticks, so less work than this is not known well enough. */
#define LEAST_WORK_NS	(NSEC_PER_SEC / 50.0)

static double hooks_ns(const struct kt_trace *trace, const struct kt_cpu_status *cpu)
{
	u64 recent = cpu->hits - KT_MIN(cpu->hits, cpu->earlier_hits);

	return (double)recent * trace->status.hit_ps / 1000 +
	       (double)(cpu->earlier_cost_ns + cpu->return_cost_ns + cpu->lock_cost_ns +
			cpu->probe_cost_ns + cpu->pass_cost_ns + cpu->event_cost_ns);
}

static bool was_traced(const struct kt_cpu_status *cpu)
{
	return cpu->hits || (cpu->flags & KT_CPU_ONLINE && cpu->flags & KT_CPU_SELECTED);
}

static bool counts_everything(const struct kt_trace *trace)
{
	return trace->info.features & KT_FEAT_WHOLE_COST;
}

/* Whether the module has measured what it has counted. */
static bool is_known(const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;

	if (!status->on_ns || status->hit_ps)
		return status->on_ns;
	if (!counts_everything(trace))
		return false;
	if (status->probe_ps)
		return true;
	kt_vec_each(cpu, &trace->cpus)
		if (cpu->hits)
			return false;
	if (trace->config.locks)
		return status->lock_ps;
	return trace->config.nr_samplers || trace->config.sched || trace->config.contention;
}

bool kt_overhead_of(const struct kt_trace *trace, struct kt_overhead *cost)
{
	double most_ns = 0, work_ns = 0, on_ns = (double)trace->status.on_ns;
	double records = (double)kt_trace_sum_cpus(trace).records;
	u32 nr_cpus = 0;

	*cost = (struct kt_overhead){ .reader_ns = (double)trace->status.reader_ns };
	kt_vec_each(cpu, &trace->cpus) {
		double ns = hooks_ns(trace, cpu);

		if (!was_traced(cpu))
			continue;
		cost->hook_ns += ns;
		cost->sample_ns += (double)cpu->sample_cost_ns;
		work_ns += (double)cpu->busy_ns;
		/* A ring is read on its own CPU, when that is at the work's expense. */
		ns += (double)cpu->sample_cost_ns +
		      cost->reader_ns * (records ? (double)cpu->records / records :
						   1.0 / (double)trace->cpus.n);
		if (!nr_cpus++ || ns > most_ns) {
			most_ns = ns;
			cost->busiest_cpu = cpu->cpu;
		}
	}
	if (!nr_cpus || !is_known(trace))
		return false;
	cost->ns = cost->hook_ns + cost->reader_ns + cost->sample_ns;
	/* Hits can be cheaper than at calibration, as on a CPU that has sped up. */
	cost->percent = KT_MIN(100 * cost->ns / on_ns / nr_cpus, 100);
	cost->busiest_percent = KT_MIN(100 * most_ns / on_ns, 100);
	work_ns -= cost->ns + (double)trace->status.spare_ns;
	if (work_ns >= LEAST_WORK_NS)
		cost->slowdown = 1 + cost->ns / work_ns;
	return true;
}

static void put_percent(struct kt_out *out, double percent)
{
	if (percent > 0 && percent < 0.005)
		kt_out_str(out, "under 0.01%");
	else
		kt_out_printf(out, "%.*f%%", percent < 9.995 ? 2 : 1, percent);
}

static void put_unit_costs(struct kt_out *out, const struct kt_status *status)
{
	const struct {
		const char *name;
		u32 ps;
	} units[] = {
		{ "a hit", status->hit_ps },
		{ "its return", status->wrap_ps },
		{ status->wrap_ps ? "a return by kretprobe" : "its return", status->return_ps },
		{ "a kprobe's hit", status->probe_ps ? status->probe_ps + status->hit_ps : 0 },
		{ "a lock or unlock", status->lock_ps },
	};
	bool first = true;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!units[i].ps)
			continue;
		kt_out_printf(out, first ? "; %s costs %s" : ", %s %s", units[i].name,
			      kt_human_ns((units[i].ps + 500ULL) / 1000));
		first = false;
	}
}

void kt_overhead_describe(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_overhead cost;

	if (!kt_overhead_of(trace, &cost)) {
		kt_out_str(out, trace->status.on_ns ? "unknown" : "");
		return;
	}
	put_percent(out, cost.percent);
	kt_out_str(out, " of CPU time, and ");
	put_percent(out, cost.busiest_percent);
	kt_out_printf(out, " on the busiest CPU (%u)", cost.busiest_cpu);
	put_unit_costs(out, &trace->status);
}

void kt_overhead_describe_parts(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_overhead cost;

	if (!counts_everything(trace) || !kt_overhead_of(trace, &cost))
		return;
	if (cost.slowdown)
		kt_out_printf(out, "work took about %.*f times as long; ",
			      cost.slowdown < 1.195 ? 2 : 1, cost.slowdown);
	kt_out_printf(out, "hooks took %s, readers %s and samples %s",
		      kt_human_ns((u64)cost.hook_ns), kt_human_ns((u64)cost.reader_ns),
		      kt_human_ns((u64)cost.sample_ns));
}

static bool samples_events(const struct kt_config *config)
{
	for (u32 i = 0; i < config->nr_samplers; i++)
		if (!kt_sampler_is_timed(&config->samplers[i]))
			return true;
	return false;
}

void kt_overhead_describe_omissions(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_overhead cost;

	if (!kt_overhead_of(trace, &cost))
		return;
	if (!counts_everything(trace))
		kt_out_str(out, "not counting unselected tasks, cache effects, readers, samples, "
				"or what kprobes without returns add");
	else if (samples_events(&trace->config))
		kt_out_str(out, "not counting cache effects, or the interrupts of event samples");
	else
		kt_out_str(out, "not counting cache effects");
}

void kt_overhead_describe_budget(struct kt_out *out, const struct kt_trace *trace)
{
	u64 dropped = 0;

	if (!trace->status.budget_ppm)
		return;
	kt_out_printf(out, "%g%% of the busiest CPU", trace->status.budget_ppm / 1e4);
	kt_vec_each(point, &trace->points)
		dropped += point->state == KT_POINT_OVER_BUDGET;
	if (dropped)
		kt_out_printf(out, "; %s point%s dropped, with incomplete counts",
			      kt_human_count(dropped), kt_plural(dropped));
}

void kt_overhead_describe_drop(struct kt_out *out, const struct kt_trace *trace,
			       const struct kt_point *point)
{
	kt_out_str(out, "dropped for the budget at ");
	kt_out_fixed(out, kt_trace_mono_ns(trace, point->removed_time) / 1000, 6);
	kt_out_printf(out, " s, with %llu hits a second", point->removed_rate);
}
