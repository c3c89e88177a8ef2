// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bsearch.h>
#include <linux/glob.h>
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/stringhash.h>

#include "control/points.h"
#include "control/uaccess.h"
#include "control/waiting.h"

/* The others hold only for one build of a module, so no program may ask for them in advance. */
#define PORTABLE_FLAGS	(KT_POINTF_RETURNS | KT_POINTF_STOP | KT_POINTF_STOP_SLOW | \
			 KT_POINTF_KPROBE | KT_POINTF_GRAPH | KT_POINTF_DEPTH(U8_MAX - 1))

LIST_HEAD(kt_waiters);
struct kt_reload_losses kt_reload_losses;

static DEFINE_HASHTABLE(names, 10);
static u32 nr_waiters, last_id;

static struct kt_waiter *waiter_new(const char *module, const char *function)
{
	size_t bytes = strlen(function) + 1;
	struct kt_waiter *waiter = kzalloc(struct_size(waiter, function, bytes), GFP_KERNEL);

	if (!waiter)
		return NULL;
	strscpy(waiter->module, module, sizeof(waiter->module));
	memcpy(waiter->function, function, bytes);
	return waiter;
}

static void waiter_drop(struct kt_waiter *waiter)
{
	list_del(&waiter->link);
	hash_del(&waiter->by_name);
	nr_waiters--;
	kfree(waiter);
}

static bool is_repeat(const struct kt_waiter *a, const struct kt_waiter *b)
{
	return a->flags == b->flags && a->ordinal == b->ordinal &&
	       a->point.offset == b->point.offset && !strcmp(a->function, b->function) &&
	       !strcmp(a->module, b->module);
}

/* It takes the place of an earlier one for the same functions, and that one's flags. */
static void append(struct kt_waiter *waiter)
{
	u32 hash = full_name_hash(NULL, waiter->function, strlen(waiter->function));
	struct kt_waiter *old;

	hash_for_each_possible(names, old, by_name, hash) {
		if (!is_repeat(old, waiter))
			continue;
		/* An earlier point may have been in another build. */
		if (!(waiter->flags & KT_WAITF_FROM_POINT)) {
			kt_point_merge(&old->point, &waiter->point);
			waiter->point = old->point;
		}
		waiter_drop(old);
		break;
	}
	waiter->id = ++last_id;
	list_add_tail(&waiter->link, &kt_waiters);
	hash_add(names, &waiter->by_name, hash);
	nr_waiters++;
}

void kt_waiting_add_point(const struct module *mod, const struct kt_build *build,
			  const char *function, u32 ordinal, const struct kt_point *point, u32 flags)
{
	struct kt_waiter *waiter = NULL;

	if (nr_waiters < KT_MAX_WAITING && strlen(function) < KT_FUNCTION_LEN)
		waiter = waiter_new(mod->name, function);
	if (!waiter) {
		kt_reload_losses.points++;
		return;
	}
	waiter->flags = flags | KT_WAITF_FROM_POINT;
	waiter->ordinal = ordinal;
	waiter->build = *build;
	if (!(flags & KT_WAITF_EXCLUDE)) {
		waiter->point.offset = point->offset;
		kt_point_merge(&waiter->point, point);
		waiter->had_probe = point->probe;
	}
	/* Without its condition, a trigger would stop tracing at the wrong call. */
	if (waiter->had_probe) {
		waiter->point.flags &= ~(KT_POINTF_STOP | KT_POINTF_STOP_SLOW);
		waiter->point.slow_ns = 0;
	}
	append(waiter);
}

/* Whether any entry before @exclusion may be for one of its modules. */
static bool may_exclude(const struct kt_waiter *exclusion)
{
	const struct kt_waiter *waiter;

	list_for_each_entry(waiter, &kt_waiters, link) {
		if (waiter == exclusion)
			break;
		if (!(waiter->flags & KT_WAITF_EXCLUDE) &&
		    (kt_is_glob(exclusion->module) || glob_match(waiter->module, exclusion->module)))
			return true;
	}
	return false;
}

void kt_waiting_settle(struct kt_plan *plan)
{
	struct kt_waiter *waiter, *next;

	plan->nr_waiting = 0;
	plan->root_waits = false;
	list_for_each_entry_safe(waiter, next, &kt_waiters, link) {
		bool excludes = waiter->flags & KT_WAITF_EXCLUDE;

		if (waiter->spent || (excludes && !may_exclude(waiter))) {
			waiter_drop(waiter);
		} else if (!excludes) {
			plan->nr_waiting++;
			plan->root_waits |= waiter->point.flags & KT_POINTF_GRAPH;
		}
		cond_resched();
	}
}

void kt_waiting_clear(struct kt_plan *plan)
{
	while (!list_empty(&kt_waiters))
		waiter_drop(list_first_entry(&kt_waiters, struct kt_waiter, link));
	kt_reload_losses = (struct kt_reload_losses){};
	kt_waiting_settle(plan);
}

static bool is_valid_request(const struct kt_points *req)
{
	return !req->cpu && (!req->count || req->point_size >= KT_WAITING_SIZE_V1);
}

int kt_waiting_get(struct kt_points *req)
{
	const struct kt_waiter *waiter;
	u32 count = 0;

	if (req->flags || req->op || !is_valid_request(req))
		return -EINVAL;
	list_for_each_entry(waiter, &kt_waiters, link) {
		struct kt_waiting entry = {
			.id = waiter->id,
			.flags = waiter->flags,
			.point_flags = waiter->point.flags,
			.ordinal = waiter->ordinal,
			.offset = waiter->point.offset,
			.slow_ns = waiter->point.slow_ns,
		};
		int err;

		if (count == req->count)
			break;
		strscpy(entry.module, waiter->module, sizeof(entry.module));
		strscpy(entry.function, waiter->function, sizeof(entry.function));
		err = kt_put_element(req->points_ptr, req->point_size, count++, entry);
		if (err)
			return err;
		cond_resched();
	}
	req->count = nr_waiters;
	return 0;
}

static int read_entry(const struct kt_points *req, u32 i, struct kt_waiting *entry)
{
	cond_resched();
	return kt_get_struct(entry, sizeof(*entry), kt_element(req->points_ptr, req->point_size, i),
			     req->point_size);
}

#define is_text(array)	((array)[0] && memchr(array, 0, sizeof(array)))

static bool is_valid(const struct kt_waiting *entry, const struct kt_point *point)
{
	if (entry->__reserved || entry->flags & ~KT_WAITF_EXCLUDE || !is_text(entry->module) ||
	    !is_text(entry->function) || point->flags & ~PORTABLE_FLAGS || !kt_point_is_valid(point))
		return false;
	if (entry->flags & KT_WAITF_EXCLUDE && (point->flags || point->offset))
		return false;
	return !kt_is_glob(entry->function) ||
	       !(entry->ordinal || point->offset || point->flags & KT_POINTF_KPROBE);
}

static int read_waiters(const struct kt_points *req, struct list_head *waiters)
{
	for (u32 i = 0; i < req->count; i++) {
		struct kt_waiter *waiter;
		struct kt_waiting entry;
		struct kt_point point;
		int err = read_entry(req, i, &entry);

		if (err)
			return err;
		point = (struct kt_point){
			.offset = entry.offset, .flags = entry.point_flags, .slow_ns = entry.slow_ns,
		};
		if (!is_valid(&entry, &point))
			return -EINVAL;
		waiter = waiter_new(entry.module, entry.function);
		if (!waiter)
			return -ENOMEM;
		waiter->flags = entry.flags;
		waiter->ordinal = entry.ordinal;
		waiter->point = point;
		list_add_tail(&waiter->link, waiters);
	}
	return 0;
}

static int add_entries(struct kt_plan *plan, const struct kt_points *req)
{
	struct kt_waiter *waiter, *next;
	LIST_HEAD(waiters);
	int err;

	if (req->op == KT_EDIT_ADD && nr_waiters + req->count > KT_MAX_WAITING)
		return -ERANGE;
	err = read_waiters(req, &waiters);
	if (!err && req->op == KT_EDIT_REPLACE)
		kt_waiting_clear(plan);
	list_for_each_entry_safe(waiter, next, &waiters, link) {
		if (err)
			kfree(waiter);
		else
			append(waiter);
		cond_resched();
	}
	return err;
}

static int compare_ids(const void *left, const void *right)
{
	const u32 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static int remove_entries(const struct kt_points *req)
{
	u32 *ids = kvmalloc_array(req->count, sizeof(*ids), GFP_KERNEL);
	struct kt_waiting entry = {};
	struct kt_waiter *waiter;
	int err = 0;

	if (!ids)
		return -ENOMEM;
	for (u32 i = 0; !err && i < req->count; i++) {
		err = read_entry(req, i, &entry);
		ids[i] = entry.id;
	}
	if (!err) {
		sort(ids, req->count, sizeof(*ids), compare_ids, NULL);
		list_for_each_entry(waiter, &kt_waiters, link)
			waiter->spent = bsearch(&waiter->id, ids, req->count, sizeof(*ids), compare_ids);
	}
	kvfree(ids);
	return err;
}

int kt_waiting_edit(struct kt_plan *plan, const struct kt_points *req)
{
	int err;

	if (req->flags || req->op < KT_EDIT_ADD || req->op > KT_EDIT_REPLACE || !is_valid_request(req))
		return -EINVAL;
	if (req->count > KT_MAX_WAITING)
		return -ERANGE;
	err = req->op == KT_EDIT_REMOVE ? remove_entries(req) : add_entries(plan, req);
	kt_waiting_settle(plan);
	return err;
}
