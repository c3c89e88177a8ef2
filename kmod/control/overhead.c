// SPDX-License-Identifier: GPL-2.0-only
/* Each hit, return and lock call is charged the cost that held when it was made. */
#include <linux/math64.h>

#include "control/calibrate.h"
#include "control/overhead.h"
#include "core/count_table.h"
#include "items/tracer_cpus.h"

#define PSEC_PER_NS	1000
#define PPM		1000000

struct total {
	u64 count;
	u64 ns;
};

/* What has been charged at earlier costs. */
static DEFINE_PER_CPU(struct total, earlier[KT_NR_COST_KINDS]);
static u32 cost_ps[KT_NR_COST_KINDS], budget_ppm;
/* Whether each cost was measured with the present settings. */
static bool fresh[KT_NR_COST_KINDS];

static struct total total_so_far(enum kt_cost_kind kind, unsigned int nr)
{
	const struct kt_cpu *cpu = per_cpu_ptr(&kt_tracer_cpus, nr);
	struct total total = per_cpu(earlier[kind], nr);
	u64 count;

	if (kind == KT_COST_HIT)
		count = cpu->stats.past_hits + kt_counts_sum(cpu->counts);
	else if (kind == KT_COST_RETURN)
		count = READ_ONCE(cpu->stats.returns);
	else if (kind == KT_COST_WRAP)
		count = READ_ONCE(cpu->stats.wrapped_returns);
	else
		count = READ_ONCE(cpu->stats.lock_calls);
	total.ns += mul_u64_u32_div(count - total.count, cost_ps[kind], PSEC_PER_NS);
	total.count = count;
	return total;
}

void kt_overhead_calibrate_new(struct kt_instance *tracer)
{
	enum kt_cost_kind kind;
	unsigned int cpu;

	for (kind = 0; kind < KT_NR_COST_KINDS; kind++) {
		u32 ps = fresh[kind] ? 0 : kt_calibrate(&tracer->plan, kind);

		if (!ps)
			continue;
		fresh[kind] = true;
		/* What came before the first measurement is charged at that. */
		if (cost_ps[kind] && cost_ps[kind] != ps)
			for_each_possible_cpu(cpu)
				per_cpu(earlier[kind], cpu) = total_so_far(kind, cpu);
		cost_ps[kind] = ps;
	}
}

void kt_overhead_calibrate(struct kt_instance *tracer)
{
	memset(fresh, 0, sizeof(fresh));
	kt_overhead_calibrate_new(tracer);
}

void kt_overhead_clear(const struct kt_session *session)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(&earlier[0], cpu), 0, sizeof(earlier));
	budget_ppm = 0;
	/* A halted session has nothing left to charge, and the next start measures again. */
	if (!READ_ONCE(session->on))
		memset(cost_ps, 0, sizeof(cost_ps));
}

int kt_overhead_note_budget(u64 ppm)
{
	if (ppm > PPM)
		return -EINVAL;
	budget_ppm = ppm;
	return 0;
}

void kt_overhead_status(struct kt_status *status)
{
	status->hit_ps = cost_ps[KT_COST_HIT];
	status->return_ps = cost_ps[KT_COST_RETURN];
	status->wrap_ps = cost_ps[KT_COST_WRAP];
	status->lock_ps = cost_ps[KT_COST_LOCK];
	status->budget_ppm = budget_ppm;
}

void kt_overhead_cpu_status(struct kt_cpu_status *status)
{
	status->earlier_hits = per_cpu(earlier[KT_COST_HIT], status->cpu).count;
	status->earlier_cost_ns = per_cpu(earlier[KT_COST_HIT], status->cpu).ns;
	status->return_cost_ns = total_so_far(KT_COST_RETURN, status->cpu).ns +
				 total_so_far(KT_COST_WRAP, status->cpu).ns;
	status->lock_cost_ns = total_so_far(KT_COST_LOCK, status->cpu).ns;
}
