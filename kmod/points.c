// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "arch.h"
#include "crash.h"
#include "gate.h"
#include "hook.h"
#include "locks.h"
#include "price.h"
#include "probes.h"
#include "session.h"
#include "table.h"
#include "uaccess.h"

u64 kt_list_hits(const struct kt_list *list, u32 index)
{
	return list->sites[index].point.hits + kt_table_point_hits(list->table, index);
}

u32 kt_list_returns(const struct kt_list *list)
{
	u32 i, count = 0;

	for (i = 0; i < list->nr_sites; i++)
		count += list->sites[i].probe && list->sites[i].probe->returns;
	return count;
}

void kt_site_unlist(struct kt_site *site, u32 state, u64 on_ns)
{
	site->point.state = state;
	site->point.removed_time = kt_cycles();
	site->unlisted_at_ns = on_ns;
}

static unsigned long table_key(const struct kt_site *site)
{
	if (site->probe)
		return (unsigned long)site->probe;
	return site->point.flags & KT_POINTF_STOP ? kt_stop_key(site->ip) : site->ip;
}

static bool uses_ftrace(const struct kt_site *site)
{
	return kt_site_listed(site) && !site->probe;
}

/* Whether @site passes from ftrace, which serves it in @old, to a probe. */
static bool leaves_ftrace(const struct kt_site *site, const struct kt_list *old)
{
	return old && site->probe && site->previous != KT_SITE_NEW &&
	       uses_ftrace(&old->sites[site->previous]);
}

static bool any_leaves_ftrace(const struct kt_list *list, const struct kt_list *old)
{
	u32 i;

	for (i = 0; i < list->nr_sites; i++)
		if (leaves_ftrace(&list->sites[i], old))
			return true;
	return false;
}

/* With @old, which is still in use, points that leave ftrace keep their hooks for now. */
static int hook(const struct kt_list *list, const struct kt_list *old)
{
	unsigned long *ips;
	u32 i, count;
	int err;

	ips = kvmalloc_array(list->nr_listed + KT_MAX_LOCK_SITES + 1, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	/* ftrace bears with a lock function that is a point too, and calls us once. */
	count = kt_locks_sites(ips);
	for (i = 0; i < list->nr_sites; i++)
		if (uses_ftrace(&list->sites[i]) || leaves_ftrace(&list->sites[i], old))
			ips[count++] = list->sites[i].ip;
	if ((count || list->gauge) && kt_price_site())
		ips[count++] = kt_price_site();
	err = kt_hook_set(ips, count);
	kvfree(ips);
	return err;
}

void kt_points_sweep(struct kt_session *session)
{
	if (session == &kt_main)
		kt_probes_sweep(&session->list, session->installed);
}

int kt_points_install(struct kt_session *session)
{
	int err;

	if (session != &kt_main)
		return 0;
	err = kt_probes_arm(&session->list) ?: hook(&session->list, NULL);
	if (err)
		kt_points_sweep(session);
	return err;
}

void kt_points_uninstall(struct kt_session *session)
{
	if (session != &kt_main)
		return;
	kt_hook_set(NULL, 0);
	kt_points_sweep(session);
}

static struct kt_table *table_for(const struct kt_list *list)
{
	struct kt_table *table = kt_table_new(list->nr_sites, list->nr_listed + 2);
	u32 i;

	for (i = 0; table && i < list->nr_sites; i++)
		if (kt_site_listed(&list->sites[i]))
			kt_table_insert(table, table_key(&list->sites[i]), i,
					list->sites[i].point.flags);
	/* Last, so that they take no point's first slot. */
	if (table && kt_price_site())
		kt_table_insert(table, kt_price_site(), table->nr_points, 0);
	if (table && list->gauge)
		kt_table_insert(table, (unsigned long)list->gauge, table->nr_points, 0);
	return table;
}

/*
 * A hit counts in the old table or in the new, and once the old has drained
 * its counts move into the list. Tracing does not pause.
 */
static void swap_list(struct kt_session *session, const struct kt_list *list)
{
	struct kt_list old = session->list;
	unsigned int nr;
	u32 i;

	for_each_possible_cpu(nr) {
		struct kt_cpu *cpu = per_cpu_ptr(session->cpus, nr);

		/* Never NULL behind an open plain gate: a CPU that had counts gets new ones. */
		smp_store_release(&cpu->counts, list->table ? list->table->counts[nr] : NULL);
	}
	session->list = *list;
	kt_gates_update(session);
	if (!old.table)
		return;

	kt_gates_drain(session);
	for (i = 0; i < list->nr_sites; i++) {
		if (list->sites[i].previous != KT_SITE_NEW)
			list->sites[i].point.hits = kt_list_hits(&old, list->sites[i].previous);
		cond_resched();
	}
	for_each_possible_cpu(nr)
		per_cpu_ptr(session->cpus, nr)->past_hits += kt_table_cpu_hits(old.table, nr);
	/* The edit may go on for seconds, and a crash dump must not lead to freed memory. */
	kt_crash_refresh();
	kt_table_free(old.table);
	kvfree(old.sites);
}

int kt_points_publish(struct kt_session *session, struct kt_list *list)
{
	bool rehook;
	int err;

	list->gauge = session->list.gauge;
	err = kt_probes_supply(list);
	if (err)
		goto sweep;
	list->table = table_for(list);
	if (!list->table) {
		err = -ENOMEM;
		goto sweep;
	}
	/* Hooks that the table does not know are ignored, so all new points start together. */
	if (session->installed)
		err = kt_probes_arm(list) ?: hook(list, &session->list);
	if (err) {
		kt_table_free(list->table);
		goto sweep;
	}

	rehook = session->installed && any_leaves_ftrace(list, &session->list);
	kt_probes_tune(list);
	swap_list(session, list);
	/* If this fails, the table ignores the hooks that stay. */
	if (rehook)
		hook(list, NULL);
sweep:
	kt_points_sweep(session);
	return err;
}

static bool covers_present_cpus(const struct kt_table *table)
{
	unsigned int cpu;

	for_each_present_cpu(cpu)
		if (!table->counts[cpu])
			return false;
	return true;
}

int kt_points_grow(struct kt_session *session)
{
	struct kt_list list = session->list;
	int err;
	u32 i;

	if (!list.table || covers_present_cpus(list.table))
		return 0;
	list.sites = kvmalloc_array(list.nr_sites, sizeof(*list.sites), GFP_KERNEL);
	if (!list.sites)
		return -ENOMEM;
	for (i = 0; i < list.nr_sites; i++) {
		list.sites[i] = session->list.sites[i];
		list.sites[i].previous = i;
	}
	err = kt_points_publish(session, &list);
	if (err)
		kvfree(list.sites);
	return err;
}

void kt_points_free(struct kt_session *session)
{
	swap_list(session, &(struct kt_list){});
	kt_points_sweep(session);
}

void kt_points_clear(struct kt_session *session)
{
	struct kt_list *list = &session->list;
	unsigned int cpu;
	u32 i;

	for (i = 0; i < list->nr_sites; i++) {
		list->sites[i].point.hits = 0;
		list->sites[i].point.missed_ns = 0;
		list->sites[i].unlisted_at_ns = 0;
	}
	if (list->table)
		kt_table_clear(list->table);
	if (session == &kt_main)
		kt_probes_clear();
	for_each_possible_cpu(cpu)
		per_cpu_ptr(session->cpus, cpu)->past_hits = 0;
}

/* Unlists the points of one module, or with @all every point. */
static void drop(struct kt_session *session, u32 state, bool all, u32 module)
{
	struct kt_list *list = &session->list;
	u64 on_ns = kt_session_on_ns(session);
	u32 i, before = list->nr_listed;

	for (i = 0; i < list->nr_sites; i++) {
		struct kt_site *site = &list->sites[i];

		if (!kt_site_listed(site) || !(all || site->module == module))
			continue;
		kt_table_kill(list->table, table_key(site));
		site->probe = NULL;
		kt_site_unlist(site, state, on_ns);
		list->nr_listed--;
	}
	if (list->nr_listed == before)
		return;
	if (list->gauge && !kt_list_returns(list)) {
		kt_table_kill(list->table, (unsigned long)list->gauge);
		list->gauge = NULL;
	}
	kt_points_sweep(session);
	if (!session->installed)
		return;
	/* If this fails, stale addresses stay in the filter, but the table ignores them. */
	hook(list, NULL);
	kt_gates_drain(session);
}

void kt_points_drop_module(struct kt_session *session, u32 module)
{
	drop(session, KT_POINT_UNLOADED, false, module);
}

void kt_points_end_run(struct kt_session *session)
{
	drop(session, KT_POINT_RUN_ENDED, true, 0);
}

int kt_points_get(struct kt_session *session, struct kt_points *req)
{
	const struct kt_list *list = &session->list;
	u64 on_ns = kt_session_on_ns(session);
	u32 i, count = 0;

	if (req->flags || req->op || req->cpu ||
	    (req->count && req->point_size < KT_POINT_SIZE_V1))
		return -EINVAL;

	for (i = 0; i < list->nr_sites; i++) {
		const struct kt_site *site = &list->sites[i];
		struct kt_point point = site->point;
		int err;

		point.hits = kt_list_hits(list, i);
		if (!kt_site_listed(site)) {
			if (!point.hits)
				continue;
			point.missed_ns += on_ns - site->unlisted_at_ns;
		}
		if (count++ >= req->count)
			continue;
		err = kt_put_element(req->points_ptr, req->point_size, count - 1, point);
		if (err)
			return err;
		cond_resched();
	}
	req->count = count;
	return 0;
}
