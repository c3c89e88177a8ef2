// SPDX-License-Identifier: GPL-2.0-only
/*
 * We time a hit by making some: real calls, through their hooks and the trace
 * path as it is set up just now. For those few microseconds one CPU writes to a scratch
 * ring. Returns, kprobes, tracepoints and locks are timed likewise, each on functions of its
 * own, and so is what each costs a task that is not selected.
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
#include "sources/events.h"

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
		else
			wanted |= BIT(KT_COST_TRAP) | IS_ENABLED(CONFIG_OPTPROBES) << KT_COST_JUMP;
		if (kt_site_is_event(site))
			wanted |= BIT(KT_COST_EVENT);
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

/* Returns the cycles that HITS calls of @function take beyond as many untraced ones. */
static __always_inline s64 time_added(int count, void (*function)(void *))
{
	s64 cycles = time_calls(count, function, NULL);

	return (cycles - time_calls(count, kt_calibrate_unhooked, NULL)) * (HITS / count);
}

/* Does what a tracepoint does. */
static noinline void fire_event(void *arg)
{
	preempt_disable_notrace();
	kt_event_hit(kt_calibration_sites[KT_COST_EVENT].ip, (unsigned long)arg, 0, 0, 0, 0, 0);
	preempt_enable_notrace();
}

/* A real unlock is called with its lock's share of the preemption count. */
static __always_inline void unlock_held(void *lock)
{
	__preempt_count_add(PREEMPT_DISABLE_OFFSET);
	kt_calibrate_unlock(lock);
	__preempt_count_sub(PREEMPT_DISABLE_OFFSET);
}

/* Returns the number of records that the calls should have made in a selected task. */
static u32 make_calls(struct trial *trial, const struct kt_cpu_stats *stats)
{
	u64 traps = stats->traps + stats->trap_passes;

	switch (trial->kind) {
	case KT_COST_HIT:
	case KT_COST_PASS:
	case KT_COST_DETOUR:
		trial->cycles = time_added(HITS, kt_calibrate_hit);
		return ROUNDS * HITS;
	case KT_COST_JUMP:
	case KT_COST_JUMP_PASS:
		trial->cycles = time_added(PAIRS, kt_calibrate_jump);
		/* A new kprobe is a breakpoint until the kernel gets round to it. */
		if (READ_ONCE(stats->traps) + READ_ONCE(stats->trap_passes) != traps)
			trial->cycles = 0;
		return ROUNDS * PAIRS;
	case KT_COST_TRAP:
	case KT_COST_TRAP_PASS:
		trial->cycles = time_added(PAIRS, kt_calibrate_trap);
		return ROUNDS * PAIRS;
	case KT_COST_EVENT:
		trial->cycles = time_added(HITS, fire_event);
		return ROUNDS * HITS;
	case KT_COST_RETURN_PASS:
		trial->cycles = time_added(PAIRS, kt_calibrate_return);
		return 0;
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
		trial->cycles = time_calls(PAIRS, kt_calibrate_lock, unlock_held) -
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

/*
 * Tracked locks take a quicker path when they explain the whole preemption count, as they
 * mostly do. So the calls are made as if nothing were held. Interrupts are off, so we stay here.
 */
static u32 make_calls_unlocked(struct trial *trial, const struct kt_cpu *cpu)
{
	static struct kt_held_locks saved;
	struct kt_held_locks *held = this_cpu_ptr(&kt_held_locks);
	int depth = preempt_count() & PREEMPT_MASK;
	u32 expected;

	if (!kt_gate_sees_every_task(cpu))
		return make_calls(trial, &cpu->stats);
	/* This one leaves a count that no lock explains. */
	if (trial->kind == KT_COST_GENERAL_LOCK)
		depth--;
	saved = *held;
	held->claimed = 0;
	held->shown = 0;
	held->complete = true;
	__preempt_count_sub(depth);
	expected = make_calls(trial, &cpu->stats);
	__preempt_count_add(depth);
	*held = saved;
	return expected;
}

static u8 class_for(enum kt_cost_kind kind)
{
	if (kind == KT_COST_DETOUR || kind == KT_COST_LOCK_DETOUR)
		return KT_TASK_UNWANTED;
	return kind < KT_COST_PASS ? U8_MAX : 0;
}

/* Runs with interrupts off. */
static void try_here(void *data)
{
	static u8 class;
	struct kt_cpu *cpu = this_cpu_ptr(&kt_tracer_cpus);
	u8 *levels = cpu->counts && cpu->counts->graph ? kt_graph_own_levels() : NULL;
	struct kt_cpu_stats stats = cpu->stats;
	struct kt_ring_head *head = cpu->head;
	const u8 *classes = cpu->classes;
	struct trial *trial = data;
	u8 own_levels = 0, hook_gate = cpu->hook_gate;
	u64 half_passes = cpu->half_passes;
	u32 expected;

	if (levels)
		own_levels = xchg(levels, graph_levels);
	kt_ring_reset(scratch->head);
	barrier();
	WRITE_ONCE(cpu->head, scratch->head);
	/* Whichever task this is, it is in that class now. */
	WRITE_ONCE(class, class_for(trial->kind));
	WRITE_ONCE(cpu->classes, (const u8 *)((unsigned long)&class - current->tgid));
	/* If this undoes a freeze, it opens only the general path, which tests the gate itself. */
	if (class == KT_TASK_UNWANTED)
		WRITE_ONCE(cpu->hook_gate, hook_gate | class);
	expected = make_calls_unlocked(trial, cpu);
	if (class == KT_TASK_UNWANTED)
		WRITE_ONCE(cpu->hook_gate, READ_ONCE(cpu->gate) ? hook_gate : 0);
	WRITE_ONCE(cpu->classes, classes);
	WRITE_ONCE(cpu->head, head);
	barrier();

	if (levels)
		WRITE_ONCE(*levels, own_levels);
	cpu->stats.costly = stats.costly;
	cpu->half_passes = half_passes;
	/* A call goes unrecorded if tracing stops meanwhile, or if its kprobe is skipped. */
	if (settle_scratch(cpu) != (trial->kind < KT_COST_PASS ? expected : 0))
		trial->cycles = 0;
}

static void try_on_a_recording_cpu(struct trial *trial)
{
	unsigned int nr;

	cpus_read_lock();
	for_each_cpu_wrap(nr, cpu_online_mask, raw_smp_processor_id()) {
		const struct kt_cpu *cpu = per_cpu_ptr(&kt_tracer_cpus, nr);

		if (READ_ONCE(cpu->gate) && (cpu->counts || trial->kind >= KT_COST_LOCK)) {
			smp_call_function_single(nr, try_here, trial, true);
			break;
		}
	}
	cpus_read_unlock();
}

static bool applies(const struct kt_plan *plan, enum kt_cost_kind kind)
{
	switch (kind) {
	case KT_COST_LOCK:
	case KT_COST_GENERAL_LOCK:
	case KT_COST_LOCK_DETOUR:
		return plan->locks;
	case KT_COST_PASS:
	case KT_COST_DETOUR:
		return plan->own_sites_wanted & BIT(KT_COST_HIT);
	case KT_COST_RETURN_PASS:
		return plan->own_sites_wanted & BIT(KT_COST_RETURN);
	case KT_COST_JUMP_PASS:
		return plan->own_sites_wanted & BIT(KT_COST_JUMP);
	case KT_COST_TRAP_PASS:
		return plan->own_sites_wanted & BIT(KT_COST_TRAP);
	default:
		return plan->own_sites_wanted & BIT(kind);
	}
}

u32 kt_calibrate(const struct kt_plan *plan, enum kt_cost_kind kind)
{
	struct trial trial = { .kind = kind };
	u64 hz = kt_cycles_hz();
	int i;

	for (i = 0; applies(plan, kind) && hz && i < ATTEMPTS; i++) {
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
	if (flags & KT_POINTF_EVENT)
		return (struct kt_site){
			.point = { .address = address, .offset = KT_EVENT_OFFSET, .flags = flags },
			.ip = address + KT_EVENT_OFFSET,
		};
	return (struct kt_site){
		.point = { .address = address, .flags = flags },
		.ip = flags & KT_POINTF_KPROBE ? address : kt_hook_address(address),
	};
}

int kt_calibrate_init(void)
{
	kt_calibration_sites[KT_COST_HIT] = own_site(kt_calibrate_hit, 0);
	kt_calibration_sites[KT_COST_RETURN] = own_site(kt_calibrate_return, KT_POINTF_RETURNS);
	kt_calibration_sites[KT_COST_WRAP] = own_site(kt_calibrate_wrap,
						      KT_POINTF_RETURNS | KT_POINTF_WRAP);
	kt_calibration_sites[KT_COST_JUMP] = own_site(kt_calibrate_jump, KT_POINTF_KPROBE);
	kt_calibration_sites[KT_COST_TRAP] = own_site(kt_calibrate_trap, KT_POINTF_KPROBE);
	kt_calibration_sites[KT_COST_EVENT] = own_site(fire_event, KT_POINTF_EVENT);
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
