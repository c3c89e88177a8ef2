// SPDX-License-Identifier: GPL-2.0-only
/*
 * An update builds a whole new list beside the old one, by merging the old with
 * the sorted requests, and only then puts it in place.
 */
#include <linux/slab.h>
#include <linux/sort.h>

#include "arch/arch.h"
#include "control/points.h"
#include "control/probes.h"
#include "control/uaccess.h"
#include "core/module_symbols.h"
#include "core/wrap.h"
#include "sources/events.h"
#include "sources/ftrace.h"
#include "sources/kprobes.h"

#define EDIT_FLAGS	(KT_EDIT_DRY_RUN | KT_EDIT_STRICT | KT_EDIT_BUDGET)
#define DEPTH_FLAGS	KT_POINTF_DEPTH(U8_MAX - 1)
#define POINT_FLAGS	(KT_POINTF_RETURNS | KT_POINTF_STOP | KT_POINTF_STOP_SLOW | \
			 KT_POINTF_KPROBE | KT_POINTF_WRAP | KT_POINTF_GRAPH | KT_POINTF_EVENT | \
			 DEPTH_FLAGS)
/* Listed points, and as many again that are kept for their counts. */
#define MAX_SITES	(2 * KT_MAX_POINTS)

struct update {
	const struct kt_points *req;
	struct kt_point *own;		/* if not NULL, these take the place of the caller's points */
	const struct kt_site_list *old;
	struct kt_site *asked;		/* in the caller's order */
	struct kt_site **sorted;	/* those of @asked that were not refused */
	u32 nr_sorted;
	struct kt_site_list list;		/* the outcome */
	u64 time, on_ns;
};

static int compare(const struct kt_site *a, const struct kt_site *b)
{
	if (a->point.address != b->point.address)
		return a->point.address < b->point.address ? -1 : 1;
	if (a->point.offset != b->point.offset)
		return a->point.offset < b->point.offset ? -1 : 1;
	return (a->module > b->module) - (a->module < b->module);
}

/* Repeats stay in the caller's order. */
static int compare_asked(const void *left, const void *right)
{
	const struct kt_site *const *a = left, *const *b = right;

	return compare(*a, *b) ?: (*a > *b) - (*a < *b);
}

bool kt_point_is_valid(const struct kt_point *point)
{
	const u32 need_returns = KT_POINTF_STOP_SLOW | KT_POINTF_WRAP | KT_POINTF_GRAPH;
	u32 flags = point->flags;

	if (flags & ~POINT_FLAGS || (flags & need_returns && !(flags & KT_POINTF_RETURNS)))
		return false;
	if (point->__reserved || (flags & KT_POINTF_EVENT && (point->offset != KT_EVENT_OFFSET ||
							      flags & KT_POINTF_RETURNS)))
		return false;
	return point->slow_ns <= (flags & KT_POINTF_STOP_SLOW ? KT_MAX_SLOW_NS : 0) &&
	       KT_POINTF_LEVELS(flags) <= (flags & KT_POINTF_GRAPH ? KT_MAX_GRAPH_DEPTH + 1 : 0);
}

static int get_point(const struct update *update, u32 i, struct kt_point *point)
{
	const struct kt_points *req = update->req;

	if (!update->own)
		return kt_get_struct(point, sizeof(*point),
				     kt_element(req->points_ptr, req->point_size, i), req->point_size);
	*point = update->own[i];
	return 0;
}

static int read_points(struct update *update)
{
	const struct kt_points *req = update->req;
	bool wrap_checked = req->op == KT_EDIT_REMOVE;
	u32 i, nr_probes = 0;

	for (i = 0; i < req->count; i++) {
		struct kt_site *site = &update->asked[i];
		struct kt_point point;
		int err = get_point(update, i, &point);

		if (err)
			return err;
		if (!kt_point_is_valid(&point))
			return -EINVAL;
		if (point.flags & KT_POINTF_WRAP && !wrap_checked) {
			if (kt_wrap_obstacle())
				return -EOPNOTSUPP;
			wrap_checked = true;
		}
		if ((point.probe || point.probe_ptr) && req->op != KT_EDIT_REMOVE) {
			err = ++nr_probes > KT_MAX_PROBES ? -ERANGE :
			      kt_probes_take(&point, req->flags & KT_EDIT_DRY_RUN);
			if (err)
				return err;
		}

		*site = (struct kt_site){
			.point = {
				.address = point.address,
				.offset = point.offset,
				.flags = point.flags,
				.alias = point.alias,
				.slow_ns = point.slow_ns,
				.probe = point.probe,
			},
			.previous = KT_SITE_NEW,
		};
		if (req->flags & KT_EDIT_BUDGET)
			site->point.removed_rate = point.removed_rate;
		site->point.state = kt_modules_place(point.address, &site->module);
		if (update->own && site->point.state == KT_POINT_INIT_TEXT)
			site->point.state = KT_POINT_LISTED;
		if (!point.address)
			site->point.state = KT_POINT_NO_HOOK;
		cond_resched();
	}
	return 0;
}

static int write_states(const struct update *update)
{
	const struct kt_points *req = update->req;
	u32 i;

	for (i = 0; i < req->count; i++) {
		struct kt_point __user *point = kt_element(req->points_ptr, req->point_size, i);

		if (update->own)
			update->own[i].state = update->asked[i].point.state;
		else if (put_user(update->asked[i].point.state, &point->state))
			return -EFAULT;
	}
	return 0;
}

static bool wants_hook(const struct kt_site *site)
{
	return kt_site_listed(site) && !site->point.offset;
}

/* Decides how a point is to be traced. @hook is ftrace's site for it, or 0. */
static void place(struct kt_site *site, unsigned long hook)
{
	struct kt_point *point = &site->point;

	site->ip = hook ?: point->address + point->offset;
	if (hook || point->offset)
		point->flags &= ~KT_POINTF_KPROBE;
	else if (!(point->flags & KT_POINTF_KPROBE))
		point->state = KT_POINT_NO_HOOK;
	/* It may be assembly, with no return address in the place that we would divert. */
	else if (point->flags & KT_POINTF_RETURNS)
		point->state = KT_POINT_NO_RETURN;
}

/* Only what ftrace vouches for is known to be text, and safe to read. */
static int find_hooks(struct update *update)
{
	u32 i, count = 0;
	unsigned long *functions;
	int err;

	functions = kvmalloc_array(update->req->count, sizeof(*functions), GFP_KERNEL);
	if (!functions)
		return -ENOMEM;
	for (i = 0; i < update->req->count; i++)
		if (wants_hook(&update->asked[i]))
			functions[count++] = update->asked[i].point.address;
	err = kt_ftrace_check(functions, count);

	for (i = 0, count = 0; !err && i < update->req->count; i++) {
		struct kt_site *site = &update->asked[i];

		if (wants_hook(site) && functions[count++])
			place(site, kt_hook_address(site->point.address));
		else if (kt_site_listed(site))
			place(site, 0);
	}
	kvfree(functions);
	return err;
}

static int check_limits(const struct kt_site *sites, u32 count)
{
	u32 returns = 0, others = 0, probes = 0;

	for (; count--; sites++) {
		if (!kt_site_listed(sites))
			continue;
		probes += !!sites->point.probe;
		if (kt_site_needs_kprobe(sites) && sites->point.flags & KT_POINTF_RETURNS)
			returns++;
		else if (kt_site_needs_kprobe(sites))
			others++;
	}
	if (returns > KT_MAX_RETURN_POINTS || others > KT_MAX_OFFSET_POINTS || probes > KT_MAX_PROBES)
		return -ERANGE;
	return 0;
}

static void sort_asked(struct update *update)
{
	bool in_order = true;
	u32 i;

	for (i = 0; i < update->req->count; i++) {
		struct kt_site *site = &update->asked[i];

		if (!kt_site_listed(site))
			continue;
		if (update->nr_sorted && compare(update->sorted[update->nr_sorted - 1], site) > 0)
			in_order = false;
		update->sorted[update->nr_sorted++] = site;
	}
	if (!in_order)
		sort(update->sorted, update->nr_sorted, sizeof(*update->sorted), compare_asked, NULL);
}

static bool was_listed(const struct update *update, const struct kt_site *site)
{
	return site->previous != KT_SITE_NEW && kt_site_listed(&update->old->sites[site->previous]);
}

void kt_point_merge(struct kt_point *point, const struct kt_point *again)
{
	if (again->flags & KT_POINTF_GRAPH)
		point->flags &= ~DEPTH_FLAGS;
	point->flags |= again->flags;
	if (again->flags & KT_POINTF_STOP_SLOW)
		point->slow_ns = again->slow_ns;
}

/* Applies one request to @site, which is the point as it stands, listed or not. */
static void apply(const struct update *update, struct kt_site *site, struct kt_site *asked)
{
	if (update->req->op == KT_EDIT_REMOVE) {
		asked->point.state = was_listed(update, site) ? KT_POINT_REMOVED : KT_POINT_NOT_LISTED;
		if (!kt_site_listed(site))
			return;
		kt_site_unlist(site, KT_POINT_REMOVED, update->on_ns);
		if (update->req->flags & KT_EDIT_BUDGET) {
			site->point.state = KT_POINT_OVER_BUDGET;
			site->point.removed_rate = asked->point.removed_rate;
		}
		return;
	}

	if (!kt_site_listed(site)) {
		site->point.state = KT_POINT_LISTED;
		site->point.flags = 0;
		site->point.slow_ns = 0;
		site->point.probe = 0;
		site->point.alias = asked->point.alias;
		site->point.missed_ns += update->on_ns - site->unlisted_at_ns;
		site->point.listed_time = update->time;
		site->point.removed_time = 0;
		site->point.removed_rate = 0;
		site->ip = asked->ip;
		site->hooked &= was_listed(update, site);
	}
	kt_point_merge(&site->point, &asked->point);
	site->point.probe = asked->point.probe ?: site->point.probe;
}

/* Fills @site with the next point of the old list or of the requests, whichever is first. */
static void next_site(const struct update *update, u32 *in_old, u32 in_sorted, struct kt_site *site)
{
	const struct kt_site_list *old = update->old;

	if (in_sorted == update->nr_sorted ||
	    (*in_old < old->nr_sites &&
	     compare(&old->sites[*in_old], update->sorted[in_sorted]) <= 0)) {
		*site = old->sites[*in_old];
		site->previous = (*in_old)++;
	} else {
		*site = *update->sorted[in_sorted];
		site->point.state = KT_POINT_REMOVED;
	}
}

/* One that this update removes may yet be hit before the new table is in place. */
static bool worth_keeping(const struct update *update, const struct kt_site *site)
{
	return kt_site_listed(site) || was_listed(update, site) ||
	       (site->previous != KT_SITE_NEW && kt_points_hits(update->old, site->previous));
}

static int merge(struct update *update)
{
	const struct kt_site_list *old = update->old;
	struct kt_site_list *list = &update->list;
	u32 in_old = 0, in_sorted = 0;

	list->sites = kvmalloc_array(old->nr_sites + update->nr_sorted, sizeof(*list->sites),
				     GFP_KERNEL);
	if (!list->sites)
		return -ENOMEM;

	while (in_old < old->nr_sites || in_sorted < update->nr_sorted) {
		struct kt_site *site = &list->sites[list->nr_sites];

		next_site(update, &in_old, in_sorted, site);
		if (update->req->op == KT_EDIT_REPLACE && kt_site_listed(site))
			kt_site_unlist(site, KT_POINT_REMOVED, update->on_ns);
		while (in_sorted < update->nr_sorted && !compare(site, update->sorted[in_sorted]))
			apply(update, site, update->sorted[in_sorted++]);

		list->nr_listed += kt_site_listed(site);
		list->nr_sites += worth_keeping(update, site);
		cond_resched();
	}
	if (list->nr_listed > KT_MAX_POINTS || list->nr_sites > MAX_SITES)
		return -ERANGE;
	return check_limits(list->sites, list->nr_sites);
}

static int check_outcome(const struct update *update)
{
	u32 done = update->req->op == KT_EDIT_REMOVE ? KT_POINT_REMOVED : KT_POINT_LISTED;
	u32 i, good = 0;

	for (i = 0; i < update->req->count; i++)
		good += update->asked[i].point.state == done;
	if (good == update->req->count || update->own)
		return 0;
	return good && !(update->req->flags & KT_EDIT_STRICT) ? 0 : -ENOENT;
}

static int build_list(struct update *update)
{
	int err = read_points(update);

	if (!err && update->req->op != KT_EDIT_REMOVE)
		err = find_hooks(update) ?: check_limits(update->asked, update->req->count) ?:
		      kt_kprobes_check(update->asked, update->req->count);
	if (err)
		return err;
	if (update->req->op != KT_EDIT_REMOVE)
		kt_events_check(update->asked, update->req->count);
	sort_asked(update);
	return merge(update) ?: write_states(update) ?: check_outcome(update);
}

static int update_points(struct kt_plan *plan, const struct kt_points *req, struct kt_point *own)
{
	struct update update = {
		.req = req,
		.own = own,
		.old = &plan->points,
		.time = kt_cycles(),
		.on_ns = kt_session_on_ns(plan->session),
	};
	int err = -ENOMEM;

	if (req->flags & ~EDIT_FLAGS || req->cpu || req->op < KT_EDIT_ADD ||
	    req->op > KT_EDIT_REPLACE || (req->count && req->point_size < KT_POINT_SIZE_V1))
		return -EINVAL;
	if (req->flags & KT_EDIT_BUDGET && req->op != KT_EDIT_REMOVE)
		return -EINVAL;
	if (req->count > KT_MAX_POINTS)
		return -ERANGE;

	update.asked = kvmalloc_array(req->count, sizeof(*update.asked), GFP_KERNEL);
	update.sorted = kvmalloc_array(req->count, sizeof(*update.sorted), GFP_KERNEL);
	if (update.asked && update.sorted)
		err = build_list(&update);
	kvfree(update.sorted);
	kvfree(update.asked);

	if (!err && !(req->flags & KT_EDIT_DRY_RUN))
		err = kt_points_replace(plan, &update.list);
	if (err || req->flags & KT_EDIT_DRY_RUN)
		kvfree(update.list.sites);
	kt_plan_detach(plan);
	kt_probes_sweep(&plan->points, false);
	return err;
}

int kt_points_update(struct kt_plan *plan, const struct kt_points *req)
{
	return update_points(plan, req, NULL);
}

int kt_points_add(struct kt_plan *plan, struct kt_point *points, u32 count)
{
	struct kt_points req = { .op = KT_EDIT_ADD, .count = count, .point_size = sizeof(*points) };

	return update_points(plan, &req, points);
}
