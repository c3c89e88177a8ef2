// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's hits, returns and lock calls, at the prices that held when they were made. */
#include <linux/math64.h>

#include "cost.h"
#include "price.h"
#include "table.h"
#include "uaccess.h"

#define PSEC_PER_NS	1000
#define PPM		1000000

/* What has been charged at earlier prices. */
struct bill {
	u64 count;
	u64 ns;
};

static DEFINE_PER_CPU(struct bill, bills[KT_NR_PRICES]);
static u32 prices_ps[KT_NR_PRICES], budget_ppm;
/* Measured with the present settings. */
static bool fresh[KT_NR_PRICES];

static u64 count_of(enum kt_price price, unsigned int nr)
{
	const struct kt_cpu *cpu = per_cpu_ptr(&kt_main_cpus, nr);
	const struct kt_table *table;

	if (price == KT_PRICE_RETURN)
		return READ_ONCE(cpu->returns);
	if (price == KT_PRICE_LOCK)
		return READ_ONCE(cpu->lock_calls);
	table = kt_main.list.table;
	return cpu->past_hits + (table ? kt_table_cpu_hits(table, nr) : 0);
}

static struct bill bill_so_far(enum kt_price price, unsigned int nr)
{
	struct bill bill = per_cpu(bills[price], nr);
	u64 count = count_of(price, nr);

	bill.ns += mul_u64_u32_div(count - bill.count, prices_ps[price], PSEC_PER_NS);
	bill.count = count;
	return bill;
}

static void reprice(enum kt_price price)
{
	u32 ps = kt_price_measure(price);
	unsigned int nr;

	fresh[price] = ps;
	if (!ps || ps == prices_ps[price])
		return;
	/* What came before the first price is charged at that. */
	if (prices_ps[price])
		for_each_possible_cpu(nr)
			per_cpu(bills[price], nr) = bill_so_far(price, nr);
	prices_ps[price] = ps;
}

void kt_cost_catch_up(struct kt_session *session)
{
	enum kt_price price;

	for (price = 0; session == &kt_main && price < KT_NR_PRICES; price++)
		if (!fresh[price] && kt_price_applies(price))
			reprice(price);
}

void kt_cost_measure(struct kt_session *session)
{
	if (session == &kt_main)
		memset(fresh, 0, sizeof(fresh));
	kt_cost_catch_up(session);
}

void kt_cost_clear(struct kt_session *session)
{
	unsigned int nr;

	if (session != &kt_main)
		return;
	for_each_possible_cpu(nr) {
		memset(per_cpu_ptr(&bills[0], nr), 0, sizeof(bills));
		per_cpu(kt_main_cpus, nr).returns = 0;
		per_cpu(kt_main_cpus, nr).lock_calls = 0;
	}
	budget_ppm = 0;
	/* Stopped, it has nothing left to price, and the next start measures again. */
	if (!READ_ONCE(session->on))
		memset(prices_ps, 0, sizeof(prices_ps));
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
	status->hit_ps = prices_ps[KT_PRICE_HIT];
	status->return_ps = prices_ps[KT_PRICE_RETURN];
	status->lock_ps = prices_ps[KT_PRICE_LOCK];
	status->budget_ppm = budget_ppm;
}

void kt_cost_cpu_status(const struct kt_session *session, struct kt_cpu_status *status)
{
	if (session != &kt_main)
		return;
	status->earlier_hits = per_cpu(bills[KT_PRICE_HIT], status->cpu).count;
	status->earlier_cost_ns = per_cpu(bills[KT_PRICE_HIT], status->cpu).ns;
	status->return_cost_ns = bill_so_far(KT_PRICE_RETURN, status->cpu).ns;
	status->lock_cost_ns = bill_so_far(KT_PRICE_LOCK, status->cpu).ns;
}
