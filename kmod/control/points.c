// SPDX-License-Identifier: GPL-2.0-only
#include <linux/math64.h>
#include <linux/slab.h>

#include "control/calibrate.h"
#include "control/crash.h"
#include "control/points.h"
#include "control/probes.h"
#include "control/uaccess.h"
#include "core/count_table.h"
#include "core/gate.h"
#include "core/module_symbols.h"
#include "items/held_values.h"

u64 kt_points_hits(const struct kt_site_list *list, u32 index)
{
	return list->sites[index].point.hits + kt_count_table_hits(list->table, index);
}

void kt_site_unlist(struct kt_site *site, u32 state, u64 on_ns)
{
	site->point.state = state;
	site->point.removed_time = kt_cycles();
	site->unlisted_at_ns = on_ns;
}

static void insert(struct kt_count_table *table, const struct kt_site *site, u32 index)
{
	const struct kt_point *point = &site->point;

	kt_count_table_insert(table, kt_site_address(site), (struct kt_slot){
		.ip = kt_site_key(site),
		.index = index,
		.flags = point->flags | (point->probe ? KT_SLOTF_PROBE : 0),
	});
	if (point->probe)
		table->probes[index] = kt_probes_find(point->probe);
	if (point->flags & KT_POINTF_STOP_SLOW)
		kt_count_table_insert(table, site->ip, (struct kt_slot){
			.ip = kt_slow_key(site->ip),
			.value = mul_u64_u64_div_u64(point->slow_ns, kt_cycles_hz(), NSEC_PER_SEC),
		});
}

static struct kt_count_table *table_for(const struct kt_site_list *list, bool graph)
{
	u32 i, nr_slots = list->nr_listed + ARRAY_SIZE(kt_calibration_sites);
	struct kt_count_table *table;
	bool probes = false;

	for (i = 0; i < list->nr_sites; i++) {
		const struct kt_point *point = &list->sites[i].point;

		if (!kt_site_listed(&list->sites[i]))
			continue;
		nr_slots += !!(point->flags & KT_POINTF_STOP_SLOW);
		graph |= point->flags & KT_POINTF_GRAPH;
		probes |= point->probe;
		if (point->probe && point->flags & KT_POINTF_RETURNS && kt_held_values_prepare())
			return NULL;
	}
	table = kt_count_table_new(list->nr_sites, nr_slots, graph, probes);
	/*
	 * These share the spare count. They come first, as a collision would make calibration
	 * overstate what every other hit costs.
	 */
	for (i = 0; table && i < ARRAY_SIZE(kt_calibration_sites); i++)
		insert(table, &kt_calibration_sites[i], list->nr_sites);
	for (i = 0; table && i < list->nr_sites; i++)
		if (kt_site_listed(&list->sites[i]))
			insert(table, &list->sites[i], i);
	return table;
}

/*
 * A hit counts in the old table or in the new, and once the old has drained
 * its counts move into the list. Tracing does not pause.
 */
static void swap_list(struct kt_plan *plan, const struct kt_site_list *list)
{
	struct kt_session *session = plan->session;
	struct kt_site_list old = plan->points;
	unsigned int cpu;
	u32 i;

	for_each_possible_cpu(cpu) {
		struct kt_counts *counts = list->table ? list->table->counts[cpu] : NULL;

		/* The table before the pointer. Partner: the trace path's dependent loads. */
		smp_store_release(&per_cpu_ptr(session->cpus, cpu)->counts, counts);
	}
	plan->points = *list;
	kt_calibrate_add_sites(plan);
	kt_gates_update(session);
	if (!old.table)
		return;

	kt_gates_drain(session);
	for (i = 0; i < list->nr_sites; i++) {
		if (list->sites[i].previous != KT_SITE_NEW)
			list->sites[i].point.hits = kt_points_hits(&old, list->sites[i].previous);
		cond_resched();
	}
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(session->cpus, cpu)->stats.past_hits +=
			kt_counts_sum(old.table->counts[cpu]);
	}
	/* The update may go on for seconds, and a crash dump must not lead to freed memory. */
	kt_crash_refresh();
	kt_count_table_free(old.table);
	kvfree(old.sites);
}

int kt_points_replace(struct kt_plan *plan, const struct kt_site_list *list)
{
	struct kt_plan next = *plan;
	int err;

	next.points = *list;
	next.points.table = table_for(list, plan->root_waits);
	if (!next.points.table)
		return -ENOMEM;
	kt_calibrate_add_sites(&next);
	/* Hooks that the table does not know are ignored, so all new points start together. */
	err = kt_plan_attach(&next);
	if (err)
		kt_count_table_free(next.points.table);
	else
		swap_list(plan, &next.points);
	return err;
}

int kt_points_cover_new_cpus(struct kt_plan *plan)
{
	struct kt_site_list list = plan->points;
	bool covered = true;
	unsigned int cpu;
	int err;
	u32 i;

	for_each_present_cpu(cpu)
		covered &= !list.table || list.table->counts[cpu];
	if (covered)
		return 0;
	list.sites = kvmalloc_array(list.nr_sites, sizeof(*list.sites), GFP_KERNEL);
	if (!list.sites)
		return -ENOMEM;
	for (i = 0; i < list.nr_sites; i++) {
		list.sites[i] = plan->points.sites[i];
		list.sites[i].previous = i;
	}
	err = kt_points_replace(plan, &list);
	if (err)
		kvfree(list.sites);
	return err;
}

void kt_points_free(struct kt_plan *plan)
{
	swap_list(plan, &(struct kt_site_list){});
}

void kt_points_clear(struct kt_site_list *list)
{
	u32 i;

	for (i = 0; i < list->nr_sites; i++) {
		list->sites[i].point.hits = 0;
		list->sites[i].point.missed_ns = 0;
		list->sites[i].unlisted_at_ns = 0;
	}
	if (list->table)
		kt_count_table_clear(list->table);
	kt_probes_sweep(list, true);
}

/* Whether @site goes when its run, its module or its module's init text does, as @state says. */
static bool goes(const struct kt_site *site, u32 state, u32 module)
{
	u32 id;

	if (state == KT_POINT_RUN_ENDED)
		return true;
	return site->module == module && (state == KT_POINT_UNLOADED ||
		kt_modules_place(site->point.address, &id) == KT_POINT_INIT_TEXT);
}

static void drop(struct kt_plan *plan, u32 state, u32 module)
{
	struct kt_site_list *list = &plan->points;
	u64 on_ns = kt_session_on_ns(plan->session);
	u32 i, before = list->nr_listed;

	for (i = 0; i < list->nr_sites; i++) {
		struct kt_site *site = &list->sites[i];

		if (!kt_site_listed(site) || !goes(site, state, module))
			continue;
		kt_count_table_kill(list->table, kt_site_address(site), kt_site_key(site));
		kt_site_unlist(site, state, on_ns);
		list->nr_listed--;
	}
	if (list->nr_listed == before)
		return;
	kt_calibrate_add_sites(plan);
	kt_gates_drain(plan->session);
	kt_plan_detach(plan);
}

void kt_points_drop_module(struct kt_plan *plan, u32 module)
{
	drop(plan, KT_POINT_UNLOADED, module);
	kt_probes_drop_module(module);
}

void kt_points_drop_init(struct kt_plan *plan, u32 module)
{
	drop(plan, KT_POINT_INIT_DONE, module);
}

void kt_points_end_run(struct kt_plan *plan)
{
	drop(plan, KT_POINT_RUN_ENDED, 0);
}

/* Fills @point from site @i, and returns whether the caller is to see it. */
static bool describe(const struct kt_plan *plan, const struct kt_points *req, u32 i, u64 on_ns,
		     struct kt_point *point)
{
	const struct kt_site_list *list = &plan->points;
	const struct kt_site *site = &list->sites[i];

	if (req->flags & KT_GET_CPU_HITS) {
		const struct kt_counts *counts = list->table->counts[req->cpu];

		if (!counts || !READ_ONCE(counts->hits[i]) || !kt_site_listed(site))
			return false;
		*point = site->point;
		point->hits = READ_ONCE(counts->hits[i]);
		return true;
	}
	*point = site->point;
	point->hits = kt_points_hits(list, i);
	if (!kt_site_listed(site))
		point->missed_ns += on_ns - site->unlisted_at_ns;
	return kt_site_listed(site) || point->hits;
}

int kt_points_get(const struct kt_plan *plan, struct kt_points *req)
{
	u64 on_ns = kt_session_on_ns(plan->session);
	u32 i, count = 0;

	if (req->flags & ~KT_GET_CPU_HITS || req->op ||
	    (req->flags ? req->cpu >= nr_cpu_ids || !cpu_possible(req->cpu) : req->cpu) ||
	    (req->count && req->point_size < KT_POINT_SIZE_V1))
		return -EINVAL;

	for (i = 0; i < plan->points.nr_sites; i++) {
		struct kt_point point;
		int err;

		if (!describe(plan, req, i, on_ns, &point) || count++ >= req->count)
			continue;
		err = kt_put_element(req->points_ptr, req->point_size, count - 1, point);
		if (err)
			return err;
		cond_resched();
	}
	req->count = count;
	return 0;
}
