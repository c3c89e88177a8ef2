// SPDX-License-Identifier: GPL-2.0-only
/* The points by their hits: --list and -r N. */
#include <stdint.h>

#include "actions.h"
#include "graph.h"

static bool is_listed(const struct kt_point *point)
{
	return point->state == KT_POINT_LISTED;
}

/* Without its roots, a list would record far more, not less. */
static bool is_hit_and_no_root(const struct kt_point *point)
{
	return is_listed(point) && point->hits && !(point->flags & KT_POINTF_GRAPH);
}

static bool is_listed_or_dropped(const struct kt_point *point)
{
	return is_listed(point) || point->state == KT_POINT_OVER_BUDGET;
}

/* Gives the points that are @wanted, hottest first, from malloc(). */
static int rank_points(struct line *line, bool (*wanted)(const struct kt_point *point),
		       struct kt_point **ranked, size_t *count)
{
	int err = kernel_read_status(line) ?: kernel_read_points(line);

	*ranked = kt_zalloc(line->trace.points.n, sizeof(**ranked));
	*count = 0;
	if (err)
		return err;
	kt_vec_each(point, &line->trace.points)
		if (wanted(point))
			(*ranked)[(*count)++] = *point;
	qsort(*ranked, *count, sizeof(**ranked), kt_point_hottest_first);
	return 0;
}

static int apply_list(struct line *line, struct action *action __maybe_unused)
{
	struct kt_waiting_list waiting = {};
	struct kt_point *ranked;
	size_t count;
	int err = rank_points(line, line->json ? is_listed : is_listed_or_dropped, &ranked, &count);

	if (!err && count)
		err = kernel_read_symbols(line);
	err = err ?: waiting_read(line, &waiting);
	if (!err)
		print_list(line, ranked, count, &waiting, NULL);
	free(waiting.at);
	free(ranked);
	return err;
}

const struct action_ops list_ops = {
	.apply = apply_list,
	.preview = apply_list,
	.flags = ACTION_PRINTS,
};

static int parse_remove_hottest(struct line *line __maybe_unused, struct action *action)
{
	if (!kt_parse_u64(action->arg, &action->value) || action->value > UINT32_MAX)
		return kt_fail(EINVAL, "-r %s: too large for a count; an address starts with 0x",
			       action->arg);
	return 0;
}

/* The kernel writes over the points that it is given, and ours are still to be printed. */
static int remove_points(struct line *line, const struct kt_point *points, size_t count)
{
	struct kt_point *copy = kt_zalloc(count, sizeof(*copy));
	int err;

	memcpy(copy, points, count * sizeof(*copy));
	err = kt_device_update_points(&line->dev, KT_EDIT_REMOVE, 0, copy, count);
	free(copy);
	return err;
}

static int apply_remove_hottest(struct line *line, struct action *action)
{
	struct kt_point *ranked;
	size_t count;
	int err = rank_points(line, is_hit_and_no_root, &ranked, &count);

	if (!err && !count)
		kt_warn("-r %s: no point%s has any hits, so none was removed", action->arg,
			graph_has_root(line->trace.points.at, line->trace.points.n) ?
			" but a root" : "");
	count = KT_MIN(count, action->value);
	/* Symbols are read faster once the hottest points are out of the way. */
	if (!err && count && !line->dry_run)
		err = remove_points(line, ranked, count);
	if (!err && count && kernel_read_symbols(line))
		kt_warn("showing addresses: %s", kt_error());
	if (!err)
		print_points(line, ranked, count, NULL);
	free(ranked);
	return err;
}

const struct action_ops remove_hottest_ops = {
	.parse = parse_remove_hottest,
	.apply = apply_remove_hottest,
	.preview = apply_remove_hottest,
	.flags = ACTION_PRINTS | ACTION_REMOVES_POINTS,
};
