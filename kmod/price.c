// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hit is priced by making some: real calls, through ftrace's trampoline and
 * the trace path as it is set up just now. For those few microseconds one CPU
 * writes to a scratch ring, and the table has a spare count for them. Returns
 * and locks are priced likewise, each on functions of its own.
 */
#include <linux/cpu.h>
#include <linux/math64.h>
#include <linux/smp.h>

#include "cost_target.h"
#include "price.h"
#include "ring.h"
#include "session.h"
#include "table.h"

#define ROUNDS		5
/* Interrupts are off meanwhile, so the dearer kinds get fewer. */
#define HITS		128
#define PAIRS		32
/* Another CPU may be caught inside a kprobe, where ours is skipped. */
#define ATTEMPTS	3

struct trial {
	enum kt_price price;
	u64 *hits;		/* on our own functions */
	u64 records;		/* that those made */
	s64 cycles;		/* for HITS of its kind */
};

static struct kt_ring *scratch;

unsigned long kt_price_site(void)
{
	unsigned long function = (unsigned long)kt_cost_hooked;

	/* Or objtool would take the site for the target of an indirect call. */
	OPTIMIZER_HIDE_VAR(function);
	return kt_hook_address(function);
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

/* These three fail if a call went unrecorded: it is not hooked, or tracing has been stopped. */
static bool try_hits(struct trial *trial)
{
	trial->cycles = time_calls(HITS, kt_cost_hooked, NULL) -
			time_calls(HITS, kt_cost_unhooked, NULL);
	trial->records = *trial->hits;
	return trial->records == ROUNDS * HITS;
}

static bool try_returns(struct trial *trial)
{
	u64 returns = this_cpu_read(kt_main_cpus.returns);

	trial->cycles = (time_calls(PAIRS, kt_cost_returning, NULL) -
			 time_calls(PAIRS, kt_cost_hooked, NULL)) * (HITS / PAIRS);
	returns = min_t(u64, this_cpu_read(kt_main_cpus.returns) - returns, ROUNDS * PAIRS);
	this_cpu_sub(kt_main_cpus.returns, returns);
	trial->records = *trial->hits + returns;
	return trial->records == 3 * ROUNDS * PAIRS;
}

static bool try_locks(struct trial *trial)
{
	u64 calls = this_cpu_read(kt_main_cpus.lock_calls);

	trial->cycles = (time_calls(PAIRS, kt_cost_lock, kt_cost_unlock) -
			 time_calls(PAIRS, kt_cost_unhooked, kt_cost_unhooked)) * (HITS / PAIRS / 2);
	calls = min_t(u64, this_cpu_read(kt_main_cpus.lock_calls) - calls, 2 * ROUNDS * PAIRS);
	this_cpu_sub(kt_main_cpus.lock_calls, calls);
	trial->records = calls;
	return trial->records == 2 * ROUNDS * PAIRS;
}

/* With interrupts off. */
static void try_here(void *data)
{
	static bool (*const tries[KT_NR_PRICES])(struct trial *) = {
		[KT_PRICE_HIT] = try_hits,
		[KT_PRICE_RETURN] = try_returns,
		[KT_PRICE_LOCK] = try_locks,
	};
	static const u8 every_class = U8_MAX;
	struct kt_cpu *cpu = this_cpu_ptr(&kt_main_cpus);
	struct kt_ring_head *head = cpu->head;
	const u8 *classes = cpu->classes;
	struct trial *trial = data;
	u64 records;

	trial->hits = cpu->counts ? &cpu->counts->hits[kt_main.list.table->nr_points] : NULL;
	if (trial->hits)
		*trial->hits = 0;
	kt_ring_reset(scratch->head);
	barrier();
	WRITE_ONCE(cpu->head, scratch->head);
	/* Whichever task this is, it is selected now. */
	WRITE_ONCE(cpu->classes, (const u8 *)((unsigned long)&every_class - current->tgid));
	if (!tries[trial->price](trial))
		trial->cycles = 0;
	WRITE_ONCE(cpu->classes, classes);
	WRITE_ONCE(cpu->head, head);
	barrier();

	/* Any more records are an NMI's, and the trace has lost them. */
	for (records = scratch->head->commits; records > trial->records; records--)
		kt_local_inc(&head->dropped);
}

static void try_on_a_recording_cpu(struct trial *trial)
{
	unsigned int nr;

	cpus_read_lock();
	for_each_cpu_wrap(nr, cpu_online_mask, raw_smp_processor_id()) {
		const struct kt_cpu *cpu = per_cpu_ptr(&kt_main_cpus, nr);

		if (READ_ONCE(cpu->gate) && (cpu->counts || trial->price == KT_PRICE_LOCK)) {
			smp_call_function_single(nr, try_here, trial, true);
			break;
		}
	}
	cpus_read_unlock();
}

bool kt_price_applies(enum kt_price price)
{
	if (price == KT_PRICE_RETURN)
		return kt_main.list.gauge;
	return price == KT_PRICE_HIT || kt_main.locks;
}

u32 kt_price_measure(enum kt_price price)
{
	struct trial trial = { .price = price };
	u64 hz = kt_cycles_hz();
	int i;

	for (i = 0; hz && i < ATTEMPTS; i++) {
		try_on_a_recording_cpu(&trial);
		if (trial.cycles > 0)
			return min_t(u64, mul_u64_u64_div_u64(trial.cycles, PSEC_PER_SEC / HITS, hz),
				     U32_MAX);
	}
	return 0;
}

int kt_price_init(void)
{
	scratch = kt_ring_new(raw_smp_processor_id(), 1);
	return scratch ? 0 : -ENOMEM;
}

void kt_price_exit(void)
{
	kt_ring_free(scratch);
}
