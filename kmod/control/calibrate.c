// SPDX-License-Identifier: GPL-2.0-only
/*
 * We time a hit by making some: real calls, through their hooks and the trace
 * path as it is set up just now. For those few microseconds one CPU writes to a scratch
 * ring. Returns and locks are timed likewise, each on functions of its own.
 */
#include <linux/cpu.h>
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/smp.h>

#include "control/calibrate.h"
#include "control/calibration_targets.h"
#include "items/lock_calls.h"
#include "items/tracer_cpus.h"
#include "sources/call.h"

#define ROUNDS		5
/* Interrupts are off meanwhile, so the slower kinds get fewer calls. */
#define HITS		128
#define PAIRS		32
/* Another CPU may be caught inside a kprobe, where ours is skipped. */
#define ATTEMPTS	3
/* Room for a trial's records with every item, and for those that kprobes add to them. */
#define SCRATCH_RECORDS	8192

struct trial {
	enum kt_cost_kind kind;
	s64 cycles;		/* for HITS of its kind */
};

struct kt_site kt_calibration_sites[KT_COST_LOCK];
static struct kt_ring *scratch;
/* A trial puts its thread inside the graph like this. Keeping to a depth costs more. */
static u8 graph_levels;

void kt_calibrate_add_sites(struct kt_plan *plan)
{
	const struct kt_site *site = plan->points.sites;
	unsigned long wanted = plan->locks ? BIT(KT_COST_HIT) : 0;

	graph_levels = KT_GRAPH_UNLIMITED;
	for (u32 left = plan->points.nr_sites; left; left--, site++) {
		u32 flags = site->point.flags;

		if (!kt_site_listed(site))
			continue;
		if (flags & KT_POINTF_RETURNS)
			wanted |= BIT(flags & KT_POINTF_WRAP ? KT_COST_WRAP : KT_COST_RETURN);
		if (flags & KT_POINTF_RETURNS || !kt_site_needs_kprobe(site))
			wanted |= BIT(KT_COST_HIT);
		if (KT_POINTF_LEVELS(flags))
			graph_levels = KT_MAX_GRAPH_DEPTH;
	}
	plan->own_sites = kt_calibration_sites;
	plan->own_sites_wanted = wanted;
}

/* The best round has warm caches and met no NMI. */
static __always_inline s64 time_calls(int count, void (*first)(void *), void (*second)(void *))
{
	u64 best = S64_MAX;
	int round, i;

	for (round = 0; round < ROUNDS; round++) {
		u64 start = kt_cycles();

		for (i = 0; i < count; i++) {
			first(&scratch);
			if (second)
				second(&scratch);
		}
		best = min(best, kt_cycles() - start);
	}
	return best;
}

/* Returns the number of records that the calls should have made. */
static u32 make_calls(struct trial *trial)
{
	switch (trial->kind) {
	case KT_COST_HIT:
		trial->cycles = time_calls(HITS, kt_calibrate_hit, NULL) -
				time_calls(HITS, kt_calibrate_unhooked, NULL);
		return ROUNDS * HITS;
	case KT_COST_RETURN:
		trial->cycles = time_calls(PAIRS, kt_calibrate_return, NULL) -
				time_calls(PAIRS, kt_calibrate_hit, NULL);
		trial->cycles *= HITS / PAIRS;
		return 3 * ROUNDS * PAIRS;
	case KT_COST_WRAP:
		trial->cycles = time_calls(HITS, kt_calibrate_wrap, NULL) -
				time_calls(HITS, kt_calibrate_hit, NULL);
		return 3 * ROUNDS * HITS;
	default:
		trial->cycles = time_calls(PAIRS, kt_calibrate_lock, kt_calibrate_unlock) -
				time_calls(PAIRS, kt_calibrate_unhooked, kt_calibrate_unhooked);
		trial->cycles *= HITS / PAIRS / 2;
		return 2 * ROUNDS * PAIRS;
	}
}

/*
 * Returns 1 if a scratch record is of our own functions. One from an NMI is a loss to the
 * trace. Any other is of a function that kprobes called for our sake, and is no hit.
 */
static u32 settle_record(struct kt_cpu *cpu, const struct kt_record *rec)
{
	const struct kt_slot *slot;

	if (rec->context & NMI_MASK || rec->type == KT_REC_SAMPLE) {
		kt_local_inc(&cpu->head->dropped);
		return 0;
	}
	/* A short return has the end of its hook in the same place. */
	if (within_module(rec->ip, THIS_MODULE))
		return 1;
	slot = cpu->counts && rec->type == KT_REC_ENTRY ? kt_find_hook(cpu->counts, rec->ip) : NULL;
	if (slot)
		cpu->counts->hits[slot->index]--;
	return 0;
}

static u32 settle_scratch(struct kt_cpu *cpu)
{
	const struct kt_ring_head *ring = scratch->head;
	const struct kt_block *block = kt_ring_block(ring, 0);
	const struct kt_record *rec = (void *)(block + 1);
	struct kt_ring_view view;
	u32 index, own = 0;

	kt_ring_look(ring, &view);
	for (index = 0; index < ring->commits; index++, rec = (void *)rec + rec->size) {
		if (block->number < view.head_block && index == block->end_index) {
			block = kt_ring_block(ring, block->number + 1);
			rec = (void *)(block + 1);
		}
		own += settle_record(cpu, rec);
	}
	return own;
}

/* Runs with interrupts off. */
static void try_here(void *data)
{
	static const u8 every_class = U8_MAX;
	struct kt_cpu *cpu = this_cpu_ptr(&kt_tracer_cpus);
	u8 *levels = cpu->counts && cpu->counts->graph ? kt_graph_own_levels() : NULL;
	struct kt_cpu_stats stats = cpu->stats;
	struct kt_ring_head *head = cpu->head;
	const u8 *classes = cpu->classes;
	struct trial *trial = data;
	u8 own_levels = 0;
	u32 expected;

	if (levels)
		own_levels = xchg(levels, graph_levels);
	kt_ring_reset(scratch->head);
	barrier();
	WRITE_ONCE(cpu->head, scratch->head);
	/* Whichever task this is, it is selected now. */
	WRITE_ONCE(cpu->classes, (const u8 *)((unsigned long)&every_class - current->tgid));
	expected = make_calls(trial);
	WRITE_ONCE(cpu->classes, classes);
	WRITE_ONCE(cpu->head, head);
	barrier();

	if (levels)
		WRITE_ONCE(*levels, own_levels);
	cpu->stats.returns = stats.returns;
	cpu->stats.wrapped_returns = stats.wrapped_returns;
	cpu->stats.lock_calls = stats.lock_calls;
	/* A call goes unrecorded if tracing stops meanwhile, or if its kprobe is skipped. */
	if (settle_scratch(cpu) != expected)
		trial->cycles = 0;
}

static void try_on_a_recording_cpu(struct trial *trial)
{
	unsigned int nr;

	cpus_read_lock();
	for_each_cpu_wrap(nr, cpu_online_mask, raw_smp_processor_id()) {
		const struct kt_cpu *cpu = per_cpu_ptr(&kt_tracer_cpus, nr);

		if (READ_ONCE(cpu->gate) && (cpu->counts || trial->kind == KT_COST_LOCK)) {
			smp_call_function_single(nr, try_here, trial, true);
			break;
		}
	}
	cpus_read_unlock();
}

u32 kt_calibrate(const struct kt_plan *plan, enum kt_cost_kind kind)
{
	bool applies = kind == KT_COST_LOCK ? plan->locks : plan->own_sites_wanted & BIT(kind);
	struct trial trial = { .kind = kind };
	u64 hz = kt_cycles_hz();
	int i;

	for (i = 0; applies && hz && i < ATTEMPTS; i++) {
		try_on_a_recording_cpu(&trial);
		if (trial.cycles > 0)
			return min_t(u64, mul_u64_u64_div_u64(trial.cycles, PSEC_PER_SEC / HITS, hz),
				     U32_MAX);
	}
	return 0;
}

static struct kt_site own_site(void (*function)(void *), u32 flags)
{
	unsigned long address = (unsigned long)function;

	/* Otherwise objtool would take the hook for the target of an indirect call. */
	OPTIMIZER_HIDE_VAR(address);
	return (struct kt_site){
		.point = { .address = address, .flags = flags },
		.ip = kt_hook_address(address),
	};
}

int kt_calibrate_init(void)
{
	kt_calibration_sites[KT_COST_HIT] = own_site(kt_calibrate_hit, 0);
	kt_calibration_sites[KT_COST_RETURN] = own_site(kt_calibrate_return, KT_POINTF_RETURNS);
	kt_calibration_sites[KT_COST_WRAP] = own_site(kt_calibrate_wrap,
						      KT_POINTF_RETURNS | KT_POINTF_WRAP);
	kt_lock_calls_add(kt_calibrate_lock, KT_REC_LOCK);
	kt_lock_calls_add(kt_calibrate_unlock, KT_REC_UNLOCK);

	scratch = kt_ring_new(raw_smp_processor_id(), SCRATCH_RECORDS);
	if (!scratch)
		return -ENOMEM;
	scratch->head->linear = true;
	return 0;
}

void kt_calibrate_exit(void)
{
	kt_ring_free(scratch);
}
