// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hit is priced by making some: real calls, through ftrace's trampoline and
 * the trace path as it is set up just now. For those few microseconds one CPU
 * writes to a scratch ring, and the table has a spare count for them.
 */
#include <linux/cpu.h>
#include <linux/math64.h>
#include <linux/smp.h>

#include "cost.h"
#include "cost_target.h"
#include "ring.h"
#include "table.h"
#include "uaccess.h"

#define ROUNDS		5
#define CALLS		128
#define PSEC_PER_NS	1000
#define PPM		1000000

struct earlier {
	u64 hits;
	u64 cost_ns;
};

static DEFINE_PER_CPU(struct earlier, earlier);
static struct kt_ring *scratch;
static u32 hit_ps, budget_ppm;
static bool stale;

unsigned long kt_cost_site(void)
{
	unsigned long function = (unsigned long)kt_cost_hooked;

	/* Or objtool would take the site for the target of an indirect call. */
	OPTIMIZER_HIDE_VAR(function);
	return kt_hook_address(function);
}

/* The best round has warm caches and met no NMI. */
static __always_inline u64 time_calls(void (*function)(void))
{
	u64 best = U64_MAX;
	int round, i;

	for (round = 0; round < ROUNDS; round++) {
		u64 start = kt_cycles();

		for (i = 0; i < CALLS; i++)
			function();
		best = min(best, kt_cycles() - start);
	}
	return best;
}

/* With interrupts off. Gives the cycles that CALLS hits take, or 0. */
static void measure_here(void *result)
{
	static const u8 every_class = U8_MAX;
	struct kt_cpu *cpu = this_cpu_ptr(&kt_main_cpus);
	struct kt_ring_head *head = cpu->head;
	const u8 *classes = cpu->classes;
	u64 *hits = &cpu->counts->hits[kt_main.list.table->nr_points];
	u64 hooked, unhooked, records;

	*hits = 0;
	kt_ring_reset(scratch->head);
	barrier();
	WRITE_ONCE(cpu->head, scratch->head);
	/* Whichever task this is, it is selected now. */
	WRITE_ONCE(cpu->classes, (const u8 *)((unsigned long)&every_class - current->tgid));
	hooked = time_calls(kt_cost_hooked);
	WRITE_ONCE(cpu->classes, classes);
	WRITE_ONCE(cpu->head, head);
	barrier();

	/* Any more records are an NMI's, and the trace has lost them. */
	for (records = scratch->head->commits; records > *hits; records--)
		kt_local_inc(&head->dropped);

	unhooked = time_calls(kt_cost_unhooked);
	/* With fewer hits, nothing is hooked or tracing has been stopped meanwhile. */
	if (*hits == ROUNDS * CALLS && hooked > unhooked)
		*(u64 *)result = hooked - unhooked;
}

static u32 measure_ps(void)
{
	u64 cycles = 0, hz = kt_cycles_hz();
	unsigned int nr;

	cpus_read_lock();
	for_each_cpu_wrap(nr, cpu_online_mask, raw_smp_processor_id()) {
		const struct kt_cpu *cpu = per_cpu_ptr(&kt_main_cpus, nr);

		if (READ_ONCE(cpu->gate) && cpu->counts) {
			smp_call_function_single(nr, measure_here, &cycles, true);
			break;
		}
	}
	cpus_read_unlock();
	if (!hz)
		return 0;
	return min_t(u64, mul_u64_u64_div_u64(cycles, PSEC_PER_SEC / CALLS, hz), U32_MAX);
}

/* Charges the hits so far at the price that is about to change. */
static void settle(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct earlier *old = per_cpu_ptr(&earlier, nr);
		u64 hits = per_cpu_ptr(&kt_main_cpus, nr)->past_hits +
			   kt_table_cpu_hits(kt_main.list.table, nr);

		old->cost_ns += mul_u64_u32_div(hits - old->hits, hit_ps, PSEC_PER_NS);
		old->hits = hits;
	}
}

void kt_cost_measure(struct kt_session *session)
{
	u32 ps;

	if (session != &kt_main)
		return;
	ps = measure_ps();
	stale = !ps;
	if (!ps || ps == hit_ps)
		return;
	if (hit_ps)
		settle();
	hit_ps = ps;
}

void kt_cost_catch_up(struct kt_session *session)
{
	if (stale)
		kt_cost_measure(session);
}

void kt_cost_clear(struct kt_session *session)
{
	unsigned int nr;

	if (session != &kt_main)
		return;
	for_each_possible_cpu(nr)
		per_cpu(earlier, nr) = (struct earlier){};
	budget_ppm = 0;
	/* Stopped, it has no hits left to price, and the next start measures again. */
	if (!READ_ONCE(session->on))
		hit_ps = 0;
}

int kt_cost_note_budget(struct kt_session *session, const struct file *file, u64 ppm)
{
	if (session != &kt_main || session->run.owner != file || ppm > PPM)
		return -EINVAL;
	budget_ppm = ppm;
	return 0;
}

int kt_cost_get_hits(const struct kt_session *session, struct kt_points *req)
{
	const struct kt_list *list = &session->list;
	const struct kt_counts *counts;
	u32 i, count = 0;

	if (req->flags != KT_GET_CPU_HITS || req->op || req->cpu >= nr_cpu_ids ||
	    !cpu_possible(req->cpu) || (req->count && req->point_size < KT_POINT_SIZE_V1))
		return -EINVAL;

	counts = READ_ONCE(per_cpu_ptr(session->cpus, req->cpu)->counts);
	for (i = 0; counts && i < list->nr_sites; i++) {
		struct kt_point point;
		int err;

		if (!READ_ONCE(counts->hits[i]) || !kt_site_listed(&list->sites[i]) ||
		    count++ >= req->count)
			continue;
		point = list->sites[i].point;
		point.hits = READ_ONCE(counts->hits[i]);
		err = kt_put_element(req->points_ptr, req->point_size, count - 1, point);
		if (err)
			return err;
		cond_resched();
	}
	req->count = count;
	return 0;
}

void kt_cost_status(const struct kt_session *session, struct kt_status *status)
{
	if (session != &kt_main)
		return;
	status->hit_ps = hit_ps;
	status->budget_ppm = budget_ppm;
}

void kt_cost_cpu_status(const struct kt_session *session, struct kt_cpu_status *status)
{
	if (session != &kt_main)
		return;
	status->earlier_hits = per_cpu(earlier, status->cpu).hits;
	status->earlier_cost_ns = per_cpu(earlier, status->cpu).cost_ns;
}

int kt_cost_init(void)
{
	scratch = kt_ring_new(raw_smp_processor_id(), 1);
	return scratch ? 0 : -ENOMEM;
}

void kt_cost_exit(void)
{
	kt_ring_free(scratch);
}
