// SPDX-License-Identifier: GPL-2.0-only
/* Each hit, and all else that is counted, is charged the cost that held when it was made. */
#include <linux/math64.h>

#include "control/calibrate.h"
#include "control/overhead.h"
#include "core/clock.h"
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

#define COUNTED_IN(member)	offsetof(struct kt_cpu_stats, member)

static u64 count_of(enum kt_cost_kind kind, unsigned int nr)
{
	static const size_t offsets[KT_NR_COST_KINDS] = {
		[KT_COST_RETURN]	= COUNTED_IN(returns),
		[KT_COST_WRAP]		= COUNTED_IN(wrapped_returns),
		[KT_COST_JUMP]		= COUNTED_IN(jumps),
		[KT_COST_TRAP]		= COUNTED_IN(traps),
		[KT_COST_EVENT]		= COUNTED_IN(events),
		[KT_COST_LOCK]		= COUNTED_IN(lock_calls),
		[KT_COST_GENERAL_LOCK]	= COUNTED_IN(general_lock_calls),
		[KT_COST_DETOUR]	= COUNTED_IN(detours),
		[KT_COST_LOCK_DETOUR]	= COUNTED_IN(lock_detours),
		[KT_COST_RETURN_PASS]	= COUNTED_IN(return_passes),
		[KT_COST_JUMP_PASS]	= COUNTED_IN(jump_passes),
		[KT_COST_TRAP_PASS]	= COUNTED_IN(trap_passes),
	};
	const struct kt_cpu *cpu = per_cpu_ptr(&kt_tracer_cpus, nr);

	if (kind == KT_COST_HIT)
		return cpu->stats.past_hits + kt_counts_sum(cpu->counts);
	if (kind == KT_COST_PASS)
		return kt_session_passes(cpu->session, nr);
	return READ_ONCE(*(const u64 *)((const void *)&cpu->stats + offsets[kind]));
}

static struct total total_so_far(enum kt_cost_kind kind, unsigned int nr)
{
	struct total total = per_cpu(earlier[kind], nr);
	/* A trial's own counts are taken back, and another CPU may have seen them. */
	u64 count = max(count_of(kind, nr), total.count);

	total.ns += mul_u64_u32_div(count - total.count, cost_ps[kind], PSEC_PER_NS);
	total.count = count;
	return total;
}

static void calibrate_once(struct kt_instance *tracer, enum kt_cost_kind kind)
{
	u32 ps = fresh[kind] ? 0 : kt_calibrate(&tracer->plan, kind);
	unsigned int cpu;

	if (!ps)
		return;
	/* A kprobe's or a tracepoint's hit has been charged as a hit already. */
	if (kind == KT_COST_JUMP || kind == KT_COST_TRAP || kind == KT_COST_EVENT)
		ps -= min(ps - 1, cost_ps[KT_COST_HIT]);
	fresh[kind] = true;
	/* What came before the first measurement is charged at that. */
	if (cost_ps[kind] && cost_ps[kind] != ps)
		for_each_possible_cpu(cpu)
			per_cpu(earlier[kind], cpu) = total_so_far(kind, cpu);
	cost_ps[kind] = ps;
}

void kt_overhead_calibrate_new(struct kt_instance *tracer)
{
	for (enum kt_cost_kind kind = 0; kind < KT_NR_COST_KINDS; kind++)
		calibrate_once(tracer, kind);
}

void kt_overhead_calibrate_late(struct kt_instance *tracer)
{
	unsigned int cpu;

	if (fresh[KT_COST_JUMP] && fresh[KT_COST_JUMP_PASS])
		return;
	for_each_possible_cpu(cpu) {
		if (count_of(KT_COST_JUMP, cpu) || count_of(KT_COST_JUMP_PASS, cpu)) {
			calibrate_once(tracer, KT_COST_JUMP);
			calibrate_once(tracer, KT_COST_JUMP_PASS);
			return;
		}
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
	status->probe_ps = cost_ps[KT_COST_JUMP] ?: cost_ps[KT_COST_TRAP];
	status->budget_ppm = budget_ppm;
}

static u64 cost_ns(unsigned int cpu, enum kt_cost_kind first, enum kt_cost_kind last)
{
	u64 ns = 0;

	for (; first <= last; first++)
		ns += total_so_far(first, cpu).ns;
	return ns;
}

void kt_overhead_cpu_status(struct kt_cpu_status *status)
{
	unsigned int cpu = status->cpu;
	const struct kt_cpu_stats *stats = &per_cpu_ptr(&kt_tracer_cpus, cpu)->stats;

	status->earlier_hits = per_cpu(earlier[KT_COST_HIT], cpu).count;
	status->earlier_cost_ns = per_cpu(earlier[KT_COST_HIT], cpu).ns;
	status->return_cost_ns = cost_ns(cpu, KT_COST_RETURN, KT_COST_WRAP);
	status->probe_cost_ns = cost_ns(cpu, KT_COST_JUMP, KT_COST_EVENT) +
				kt_cycles_to_ns(READ_ONCE(stats->value_cycles));
	status->lock_cost_ns = cost_ns(cpu, KT_COST_LOCK, KT_COST_GENERAL_LOCK) +
			       kt_cycles_to_ns(READ_ONCE(stats->trylock_cycles));
	status->pass_cost_ns = cost_ns(cpu, KT_COST_PASS, KT_NR_COST_KINDS - 1);
}
