// SPDX-License-Identifier: GPL-2.0-only
#include "lib/overhead/overhead.h"

#include "lib/out/number.h"

static bool cost_of_cpu(const struct kt_trace *trace, const struct kt_cpu_status *cpu, double *ns)
{
	u64 recent = cpu->hits - KT_MIN(cpu->hits, cpu->earlier_hits);

	*ns = (double)cpu->earlier_cost_ns + (double)recent * trace->status.hit_ps / 1000 +
	      (double)cpu->return_cost_ns + (double)cpu->lock_cost_ns;
	return trace->status.hit_ps;
}

static bool was_traced(const struct kt_cpu_status *cpu)
{
	return cpu->hits || (cpu->flags & KT_CPU_ONLINE && cpu->flags & KT_CPU_SELECTED);
}

bool kt_overhead_of(const struct kt_trace *trace, struct kt_overhead *cost)
{
	double ns, most_ns = 0, on_ns = (double)trace->status.on_ns;
	u32 nr_cpus = 0;

	*cost = (struct kt_overhead){};
	kt_vec_each(cpu, &trace->cpus) {
		if (!was_traced(cpu) || !cost_of_cpu(trace, cpu, &ns))
			continue;
		cost->ns += ns;
		if (!nr_cpus++ || ns > most_ns) {
			most_ns = ns;
			cost->busiest_cpu = cpu->cpu;
		}
	}
	if (!nr_cpus || !trace->status.on_ns)
		return false;
	/* Hits can be cheaper than at calibration, as on a CPU that has sped up. */
	cost->percent = KT_MIN(100 * cost->ns / on_ns / nr_cpus, 100);
	cost->busiest_percent = KT_MIN(100 * most_ns / on_ns, 100);
	return true;
}

static void put_percent(struct kt_out *out, double percent)
{
	if (percent > 0 && percent < 0.005)
		kt_out_str(out, "under 0.01%");
	else
		kt_out_printf(out, "%.*f%%", percent < 9.995 ? 2 : 1, percent);
}

static void put_unit_cost(struct kt_out *out, const char *words, u32 ps)
{
	if (ps)
		kt_out_printf(out, "%s %s", words, kt_human_ns((ps + 500ULL) / 1000));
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
	put_unit_cost(out, "; a hit costs", trace->status.hit_ps);
	put_unit_cost(out, ", its return", trace->status.wrap_ps);
	put_unit_cost(out, trace->status.wrap_ps ? ", a return by kretprobe" : ", its return",
		      trace->status.return_ps);
	put_unit_cost(out, ", a lock or unlock", trace->status.lock_ps);
}

void kt_overhead_describe_omissions(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_overhead cost;

	if (kt_overhead_of(trace, &cost))
		kt_out_str(out, "not counting unselected tasks, cache effects, readers, samples, or "
				"what kprobes without returns add");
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
