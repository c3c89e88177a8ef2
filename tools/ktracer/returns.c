// SPDX-License-Identifier: GPL-2.0-only
/* Gives returns to the points that ask for them and, if the list has a root, to all. */
#include "returns.h"

#include "graph.h"
#include "lib/live/load.h"
#include "lib/out/number.h"
#include "point_update.h"

struct planner {
	struct line *line;
	const struct planned_list *before;
	const struct kt_resolved *resolved;
	struct point_update *update;
	struct return_plan *plan;
	size_t old_kretprobes;
};

void return_plan_free(struct return_plan *plan)
{
	free(plan->returns.at);
	kt_map_free(&plan->index);
	free(plan->no_wrapping);
}

static struct kt_return *find_return(const struct return_plan *plan, const struct kt_point *point)
{
	u32 id = kt_map_find(&plan->index, point->address, point->offset);

	return id == KT_MAP_NONE ? NULL : &plan->returns.at[id];
}

static const struct kt_symbol *symbol_of(const struct planner *planner, const struct kt_point *point)
{
	const struct kt_symbol *sym;

	sym = kt_symtab_find(&planner->line->trace.symtab, point->address, KT_TIME_NOW);
	return sym && sym->address == point->address ? sym : NULL;
}

static bool is_named(const struct kt_resolved *resolved, const struct kt_point *point)
{
	const struct kt_entry *entry = resolved->from.at[point - resolved->points.at];

	return entry->kind != KT_ENTRY_GLOB && !entry->optional;
}

/* ---- Finding the points that need a way to trace their returns ---- */

static void want_return(struct planner *planner, const struct kt_point *point, bool named)
{
	const struct kt_point *old = planned_list_find(planner->before, point);
	struct kt_return ret = {
		.point = old ? *old : *point,
		.named = named,
		.implied = !(point->flags & KT_POINTF_RETURNS),
		/* It may be assembly, with no return address in the usual place. */
		.refusal = point->flags & KT_POINTF_KPROBE ? KT_POINT_NO_RETURN : 0,
	};

	/* A kretprobe stays, and a wrapped point is looked at again only if the user asks. */
	if (point->offset || find_return(planner->plan, point) ||
	    (old && old->flags & KT_POINTF_RETURNS && (ret.implied || kt_point_uses_kretprobe(old))))
		return;
	kt_point_merge(&ret.point, point);
	kt_map_insert(&planner->plan->index, point->address, 0);
	*kt_vec_push(&planner->plan->returns) = ret;
}

static void find_returns(struct planner *planner)
{
	const struct planned_list *before = planner->before;
	const struct kt_resolved *resolved = planner->resolved;
	bool had_root = graph_list_has_root(before);
	bool graph = had_root || graph_update_has_root(planner->update, resolved);

	for_each_listed(point, resolved)
		if (graph || point->flags & KT_POINTF_RETURNS)
			want_return(planner, point, is_named(resolved, point));
	for_each_listed(point, before) {
		planner->old_kretprobes += kt_point_uses_kretprobe(point);
		if (graph && !had_root && !(point->flags & KT_POINTF_RETURNS))
			want_return(planner, point, false);
	}
}

/* ---- Choosing the ways ---- */

static int find_wrappable(struct planner *planner)
{
	struct line *line = planner->line;
	struct kt_text_range scheduler = kt_scheduler_text(&line->trace.symtab);
	struct kt_map shared = {};
	int err;

	if (wrapping_check(line)) {
		planner->plan->no_wrapping = kt_strdup(kt_error());
		return 0;
	}
	err = wrapping_find_shared(line, &shared);
	kt_vec_each(ret, &planner->plan->returns) {
		const struct kt_symbol *sym = symbol_of(planner, &ret->point);

		if (err || !sym || ret->refusal)
			continue;
		ret->verdict = wrapping_verdict(line, sym);
		ret->wrappable = ret->verdict == KT_VERDICT_WRAP;
		ret->shared = kt_map_find(&shared, sym->address, 0) != KT_MAP_NONE;
		ret->sleeps = kt_is_sleeping_function(scheduler, sym);
	}
	kt_map_free(&shared);
	return err;
}

/* Only the module knows which functions kprobes will refuse. */
static int try_kretprobes(struct planner *planner)
{
	KT_VEC(struct kt_point) points = {};
	int err = 0;

	kt_vec_each(ret, &planner->plan->returns)
		if (ret->way == KT_RETURN_KRETPROBE)
			*kt_vec_push(&points) = (struct kt_point){
				.address = ret->point.address, .flags = KT_POINTF_RETURNS,
			};
	if (points.n && !kernel_absent(planner->line))
		err = kt_device_update_points(&planner->line->dev, KT_EDIT_REPLACE, KT_EDIT_DRY_RUN,
					      points.at, points.n);
	kt_vec_each(point, &points)
		if (point->state != KT_POINT_LISTED)
			kt_return_refuse(find_return(planner->plan, point), point->state);
	free(points.at);
	return err == -ENOENT ? 0 : err;
}

static int choose_ways(struct planner *planner)
{
	struct return_plan *plan = planner->plan;
	size_t room = KT_MAX_RETURN_POINTS - KT_MIN(planner->old_kretprobes, KT_MAX_RETURN_POINTS);
	size_t asked = 0;
	int err = find_wrappable(planner);

	if (err)
		return err;
	kt_vec_each(ret, &plan->returns)
		asked += !ret->implied;
	if (plan->no_wrapping && asked > room)
		return kt_fail(ERANGE, "the list would have %zu return points; the limit is %d, %s: %s",
			       planner->old_kretprobes + asked, KT_MAX_RETURN_POINTS,
			       "as no function can be wrapped", plan->no_wrapping);
	/* With kprobes switched off, a single kretprobe keeps tracing from starting. */
	plan->kprobes_off = !plan->no_wrapping && kt_file_has(KT_KPROBES_SWITCH, "0");
	kt_returns_choose(plan->returns.at, plan->returns.n, room, plan->kprobes_off);
	return try_kretprobes(planner);
}

/* ---- Leaving out what runs for the sake of kretprobes ---- */

static void forget_return(struct return_plan *plan, const struct kt_point *point)
{
	struct kt_return *ret = find_return(plan, point);

	if (ret)
		ret->point.state = KT_POINT_REMOVED;
}

static bool is_machinery(const struct planner *planner, const struct kt_point *point)
{
	const struct kt_symbol *sym = symbol_of(planner, point);

	return sym && !point->offset && kt_is_kretprobe_machinery(sym);
}

static bool is_named_on_line(const struct planner *planner, const struct kt_point *point)
{
	const char *name = symbol_of(planner, point)->name;

	kt_vec_each(action, &planner->line->actions) {
		if (!action->update || action->update->op == KT_EDIT_REMOVE)
			continue;
		kt_vec_each(entry, &action->update->list.entries)
			if (entry->kind == KT_ENTRY_NAME && !entry->exclude && !strcmp(entry->name, name))
				return true;
	}
	return false;
}

/* The module does not know which of its points came from globs, so this says what it takes. */
static void unlist_machinery(struct planner *planner)
{
	size_t count = 0;

	for_each_listed(point, planner->before) {
		struct kt_point *gone;

		if (!graph_is_ordinary(point->flags) || !is_machinery(planner, point) ||
		    is_named_on_line(planner, point))
			continue;
		gone = kt_vec_push(&planner->update->revised);
		*gone = *point;
		gone->state = KT_POINT_REMOVED;
		forget_return(planner->plan, point);
		count++;
	}
	if (count)
		kt_warn("taking %zu function%s of kprobes off the list, as %s; -a NAME puts one back",
			count, kt_plural(count), "they would now run for ktracer's own kretprobes");
}

/* ---- The outcome ---- */

static void take_new_points(struct planner *planner, bool kretprobes)
{
	const struct kt_resolved *resolved = planner->resolved;
	struct point_update *update = planner->update;

	kt_vec_reserve(&update->points, resolved->points.n);
	for_each_listed(point, resolved) {
		const struct kt_return *ret = find_return(planner->plan, point);

		if (kretprobes && !is_named(resolved, point) && is_machinery(planner, point))
			forget_return(planner->plan, point);
		else
			update->points.at[update->points.n++] = ret ? kt_return_point(ret) : *point;
	}
}

/* Finds the listed points whose change the new points do not make, as those can only add flags. */
static void revise_old_points(struct planner *planner)
{
	kt_vec_each(ret, &planner->plan->returns) {
		const struct kt_point *old = planned_list_find(planner->before, &ret->point);
		struct kt_point point = kt_return_point(ret);

		if (old && point.state == KT_POINT_LISTED && point.flags != old->flags &&
		    (ret->implied || old->flags & ~point.flags & KT_POINTF_WRAP))
			*kt_vec_push(&planner->update->revised) = point;
	}
}

static void make_update(struct planner *planner)
{
	/* A waiting root will take one. */
	bool kretprobes = planner->old_kretprobes ||
			  kt_waiting_any(&planner->update->waiting, KT_POINTF_GRAPH);

	kt_vec_each(ret, &planner->plan->returns)
		kretprobes |= ret->way == KT_RETURN_KRETPROBE;
	take_new_points(planner, kretprobes);
	if (kretprobes && !planner->old_kretprobes)
		unlist_machinery(planner);
	revise_old_points(planner);
}

int returns_plan(struct line *line, const struct planned_list *before,
		 const struct kt_resolved *resolved, struct point_update *update)
{
	struct planner planner = {
		.line = line, .before = before, .resolved = resolved, .update = update,
		.plan = &update->plan,
	};
	int err;

	find_returns(&planner);
	err = update->plan.returns.n ? choose_ways(&planner) : 0;
	if (err)
		return err;
	make_update(&planner);
	if (!update->points.n && !update->waiting.n)
		return kt_fail(ENOENT, "those functions run for ktracer's own kretprobes, so %s",
			       "a glob leaves them out; give their names");
	return returns_report(line, &update->plan);
}
