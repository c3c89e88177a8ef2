// SPDX-License-Identifier: GPL-2.0-only
/* --budget: during a run, drop the points that cost too much. */
#include "actions.h"
#include "lib/out/number.h"
#include "run.h"

#define PPM_PER_PERCENT	10000

static int parse_budget(struct line *line, struct action *action)
{
	const char *text = action->arg, *rest = text + strspn(text, "0123456789.");
	char *end;
	double percent = strtod(text, &end);

	if (end != rest || (*rest && strcmp(rest, "%")) || percent < 0.001 || percent > 100)
		return kt_fail(EINVAL, "--budget %s: give a percentage from 0.001 to 100, as in 2%%",
			       text);
	line->run.budget_ppm = (u32)(percent * PPM_PER_PERCENT + 0.5);
	return 0;
}

const struct action_ops budget_ops = { .parse = parse_budget, .flags = ACTION_NEEDS_RUN };

int budget_begin(struct run *run)
{
	struct line *line = run->line;

	if (!line->run.budget_ppm)
		return 0;
	run->budget.plan.share = line->run.budget_ppm / 100.0 / PPM_PER_PERCENT;
	run->budget.plan.keep_flags = KT_POINTF_STOP | KT_POINTF_STOP_SLOW | KT_POINTF_GRAPH;
	/* The run has just cleared the rings. */
	kt_budget_tick(&run->budget.plan, kt_now_ns(), NULL, 0);
	return kt_device_control(&line->dev, KT_CMD_NOTE_BUDGET, line->run.budget_ppm, 0);
}

static int drop(struct run *run)
{
	struct kt_budget *plan = &run->budget.plan;
	int err = kt_device_update_points(&run->line->dev, KT_EDIT_REMOVE, KT_EDIT_BUDGET,
					  plan->drops.at, plan->drops.n);

	/* Another ktracer may have removed the points already. */
	if (err)
		return err == -ENOENT ? 0 : err;
	kt_vec_each(point, &plan->drops)
		run->budget.dropped += point->state == KT_POINT_REMOVED;
	run->budget.updates++;
	return 0;
}

/* Prices a record by what the readers have lately taken, and their polling by the whole run. */
static void price_readers(struct run *run)
{
	struct kt_drain_stats drain = kt_recorder_stats(run->recorder);
	u64 records = kt_trace_sum_cpus(&run->now).records;
	struct run_budget *budget = &run->budget;

	budget->records = budget->records / 2 + (double)(records - budget->last_records);
	budget->read_ns = budget->read_ns / 2 + (double)(drain.read_ns - budget->last_read_ns);
	budget->last_records = records;
	budget->last_read_ns = drain.read_ns;
	budget->plan.record_ns = budget->read_ns / (budget->records + 1);
	budget->plan.poll_share = (double)drain.poll_ns / (double)run->elapsed_ns /
				  (double)(run->now.cpus.n ?: 1);
}

int budget_tick(struct run *run)
{
	struct kt_budget *plan = &run->budget.plan;
	struct kt_trace *now = &run->now;
	int err;

	if (!plan->share)
		return 0;
	plan->hit_ns = now->status.hit_ps / 1000.0;
	plan->return_ns = now->status.return_ps / 1000.0;
	plan->wrap_ns = now->status.wrap_ps / 1000.0;
	plan->probe_ns = now->status.probe_ps / 1000.0;
	price_readers(run);
	if (!kt_budget_tick(plan, kt_now_ns(), now->cpus.at, now->cpus.n))
		return 0;
	err = kt_device_read_cpu_hits(&run->line->dev, plan->cpu, now);
	if (!err && kt_budget_look(plan, kt_now_ns(), now->points.at, now->points.n))
		err = drop(run);
	return err;
}

void budget_summary(const struct run *run)
{
	const struct run_budget *budget = &run->budget;

	if (budget->dropped)
		kt_warn("dropped %s point%s in %u update%s to keep the budget; --list shows them",
			kt_human_count(budget->dropped), kt_plural(budget->dropped),
			budget->updates, kt_plural(budget->updates));
	if (budget->plan.out_of_reach)
		kt_warn("the budget was not kept: %s, which it cannot drop, cost more",
			"roots, stop points, --locks, samples, polling or unselected tasks");
	if (budget->plan.share && !run->now.status.hit_ps && !run->now.status.probe_ps)
		kt_warn("the budget was not applied: no function entry was traced to measure");
}
