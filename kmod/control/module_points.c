// SPDX-License-Identifier: GPL-2.0-only
#include <linux/security.h>
#include <linux/slab.h>

#include "control/module_match.h"
#include "control/module_points.h"
#include "control/points.h"
#include "core/wrap.h"
#include "sources/ftrace.h"

/* Roots and slow triggers are nothing without their returns. */
#define ESSENTIAL_FLAGS	(KT_POINTF_GRAPH | KT_POINTF_STOP_SLOW)

/* The wishes that are wanted come first in @match, and @points is what is made of each. */
struct arrival {
	struct kt_plan *plan;
	struct kt_module_match *match;
	struct kt_point *points;
	u32 count;
};

/* A glob also matches functions that have no hook, and those are no loss. */
static int gather_wishes(struct arrival *arrival)
{
	struct kt_module_match *match = arrival->match;
	unsigned long *hooked = kvmalloc_array(match->nr_wishes, sizeof(*hooked), GFP_KERNEL);
	u32 i, count = 0;
	int err;

	for (i = 0; i < match->nr_wishes; i++)
		if (match->wishes[i].point.state == KT_POINT_LISTED)
			match->wishes[count++] = match->wishes[i];
	for (i = 0; hooked && i < count; i++)
		hooked[i] = match->wishes[i].point.address;
	err = hooked ? kt_ftrace_check(hooked, count) : -ENOMEM;
	for (i = 0; i < count; i++) {
		struct kt_point *point = &match->wishes[i].point;

		if (!err && hooked[i])
			point->flags &= ~KT_POINTF_KPROBE;
		if (err || hooked[i] || point->offset || point->flags & KT_POINTF_KPROBE)
			match->wishes[arrival->count++] = match->wishes[i];
	}
	kvfree(hooked);
	return err;
}

/* While there is a root every point has returns, as it does when a program lists it. */
static void make_points(struct arrival *arrival)
{
	bool may_wrap = !kt_wrap_obstacle();

	for (u32 i = 0; i < arrival->count; i++) {
		struct kt_wish *wish = &arrival->match->wishes[i];
		struct kt_point *point = &wish->point;

		if (arrival->plan->root_waits && !point->offset && !(point->flags & KT_POINTF_KPROBE))
			point->flags |= KT_POINTF_RETURNS;
		if (point->flags & KT_POINTF_WRAP && !may_wrap) {
			point->flags &= ~KT_POINTF_WRAP;
			wish->lost_wrap = true;
		}
		arrival->points[i] = *point;
	}
}

/* Returns whether @point had a kretprobe to give up. */
static bool give_up_kretprobe(struct kt_point *point)
{
	if (!(point->flags & KT_POINTF_RETURNS) || point->flags & KT_POINTF_WRAP)
		return false;
	point->flags &= KT_POINTF_STOP | KT_POINTF_KPROBE;
	point->slow_ns = 0;
	return true;
}

/* kprobes may be too few, switched off or forbidden, so each attempt asks for fewer of them. */
static int add_points(struct arrival *arrival)
{
	struct kt_point *point, *points = arrival->points, *end = points + arrival->count;

	if (!kt_points_add(arrival->plan, points, arrival->count))
		return 0;
	for (point = points; point < end; point++)
		if (!(point->flags & ESSENTIAL_FLAGS))
			give_up_kretprobe(point);
	if (!kt_points_add(arrival->plan, points, arrival->count))
		return 0;
	for (point = points; point < end; point++) {
		give_up_kretprobe(point);
		/* The update refuses this point, and takes the rest. */
		if (point->flags & KT_POINTF_KPROBE ||
		    (point->offset && !(point->flags & KT_POINTF_EVENT)))
			point->address = 0;
	}
	return kt_points_add(arrival->plan, points, arrival->count);
}

/* A function that kprobes refuses can still have its entries recorded. */
static void add_refused_entries(struct arrival *arrival)
{
	for (u32 i = 0; i < arrival->count; i++) {
		struct kt_point *point = &arrival->points[i];

		if (point->state != KT_POINT_LISTED && give_up_kretprobe(point) &&
		    kt_points_add(arrival->plan, point, 1))
			point->state = KT_POINT_NOT_LISTED;
	}
}

static void count_losses(const struct arrival *arrival)
{
	for (u32 i = 0; i < arrival->count; i++) {
		const struct kt_wish *wish = &arrival->match->wishes[i];
		const struct kt_point *point = &arrival->points[i];

		if (point->state != KT_POINT_LISTED) {
			kt_reload_losses.points++;
			continue;
		}
		if (wish->point.flags & ~point->flags & KT_POINTF_RETURNS)
			kt_reload_losses.returns++;
		else
			kt_reload_losses.wraps += wish->lost_wrap;
		kt_reload_losses.probes += wish->lost_probe;
	}
}

static int place(struct arrival *arrival)
{
	int err = gather_wishes(arrival) ?: security_locked_down(LOCKDOWN_TRACEFS);

	if (err || !arrival->count)
		return err;
	arrival->points = kvmalloc_array(arrival->count, sizeof(*arrival->points), GFP_KERNEL);
	if (!arrival->points)
		return -ENOMEM;
	make_points(arrival);
	err = add_points(arrival);
	if (!err) {
		add_refused_entries(arrival);
		count_losses(arrival);
	}
	kvfree(arrival->points);
	return err;
}

bool kt_module_points_place(struct kt_plan *plan, const struct module *mod)
{
	struct arrival arrival = { .plan = plan };
	int err = -ENOMEM;

	if (!kt_module_is_awaited(mod))
		return false;
	/* If a root has gone for good, the other points must not begin to record everywhere. */
	plan->root_waits |= plan->points.table && plan->points.table->graph;
	arrival.match = kt_module_match_new(mod, true);
	if (arrival.match)
		err = place(&arrival);
	if (err) {
		kt_reload_losses.points += arrival.count ?: 1;
		pr_notice("cannot trace module %s: error %d\n", mod->name, err);
	}
	kt_module_match_free(arrival.match);
	kt_waiting_settle(plan);
	return !err && arrival.count;
}

/* Whether the entries that there are would bring @point back as it is. */
static bool is_covered(const struct kt_point *point, const struct kt_wish *wish)
{
	struct kt_point merged = wish->point;

	kt_point_merge(&merged, point);
	return !point->offset && !point->probe && wish->point.state == KT_POINT_LISTED &&
	       !memcmp(&merged, &wish->point, sizeof(merged));
}

void kt_module_points_remember(struct kt_plan *plan, const struct module *mod)
{
	const struct kt_site *site = plan->points.sites;
	struct kt_module_match *match = NULL;
	u32 id = kt_modules_id(mod);

	for (u32 left = plan->points.nr_sites; left--; site++) {
		const struct kt_function *function;

		if (site->module != id || !kt_site_listed(site))
			continue;
		match = match ?: kt_module_match_new(mod, false);
		function = match ? kt_module_match_find(match, &site->point) : NULL;
		if (!function)
			kt_reload_losses.points++;
		else if (!function->init &&
			 !is_covered(&site->point, kt_module_match_wish(match, function)))
			kt_waiting_add_point(mod, &match->build, function->name, function->ordinal,
					     &site->point, 0);
	}
	kt_module_match_free(match);
	kt_waiting_settle(plan);
}

void kt_module_points_exclude_removed(struct kt_plan *plan, u64 time)
{
	const struct kt_site *site = plan->points.sites;
	struct kt_module_match *match = NULL;
	u32 id = 0;

	for (u32 left = plan->nr_waiting ? plan->points.nr_sites : 0; left--; site++) {
		const struct kt_function *function;
		const struct module *mod;

		if (!site->module || kt_site_listed(site) || site->point.removed_time < time ||
		    site->point.offset)
			continue;
		if (site->module != id) {
			id = site->module;
			mod = kt_modules_by_id(id);
			kt_module_match_free(match);
			match = mod && kt_module_is_awaited(mod) ? kt_module_match_new(mod, false) : NULL;
		}
		function = match ? kt_module_match_find(match, &site->point) : NULL;
		if (function && kt_module_match_wish(match, function)->point.state == KT_POINT_LISTED)
			kt_waiting_add_point(match->mod, &match->build, function->name,
					     function->ordinal, &site->point, KT_WAITF_EXCLUDE);
	}
	kt_module_match_free(match);
	kt_waiting_settle(plan);
}
