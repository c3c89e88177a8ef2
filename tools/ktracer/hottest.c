// SPDX-License-Identifier: GPL-2.0-only
/* The points by their hits: --list and -r N. */
#include <stdint.h>

#include "actions.h"
#include "lib/out/json.h"
#include "lib/out/number.h"
#include "lib/overhead/overhead.h"

#define COMMENT_COLUMN	40

static void print_point_text(struct line *line, const struct kt_point *point, bool counted)
{
	bool dropped = point->state == KT_POINT_OVER_BUDGET;
	char spelling[KT_SPELLING_MAX];
	size_t width = dropped ? 2 : 0;

	kt_point_spelling(&line->trace.symtab, point, spelling);
	kt_out_str(&line->out, dropped ? "# " : "");
	width += kt_out_text(&line->out, spelling, strlen(spelling));
	if (counted) {
		kt_out_repeat(&line->out, ' ', width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 1);
		kt_out_printf(&line->out, "# %llu hit%s", point->hits, kt_plural(point->hits));
		if (dropped) {
			kt_out_str(&line->out, ", ");
			kt_overhead_describe_drop(&line->out, &line->trace, point);
		} else if (kt_point_silenced(&line->trace, point)) {
			kt_out_str(&line->out, ", counted only while kprobes were on");
		} else if (point->missed_ns) {
			kt_out_str(&line->out, ", traced for part of the time");
		}
	}
	kt_out_char(&line->out, '\n');
}

void print_points(struct line *line, const struct kt_point *points, size_t count, bool counted)
{
	struct kt_json json = { .out = &line->out };

	if (!line->json) {
		for (size_t i = 0; i < count; i++)
			print_point_text(line, &points[i], counted);
		return;
	}
	kt_json_open(&json, NULL, '[');
	for (const struct kt_point *point = points; point < points + count; point++) {
		const struct kt_symbol *symbol = kt_symtab_point(&line->trace.symtab, point);

		if (point > points)
			kt_json_new_line(&json);
		kt_json_open(&json, NULL, '{');
		kt_json_text(&json, "function", symbol ? symbol->name : NULL);
		kt_json_text(&json, "module", symbol ? symbol->image->name : NULL);
		kt_json_put(&json, "address", kt_cell_hex(point->address + point->offset));
		kt_json_put(&json, "hits", counted ? kt_cell_uint(point->hits) : kt_cell_unknown());
		kt_json_close(&json, '}');
	}
	kt_json_close(&json, ']');
	kt_out_char(&line->out, '\n');
}

static bool is_listed(const struct kt_point *point)
{
	return point->state == KT_POINT_LISTED;
}

static bool is_hit(const struct kt_point *point)
{
	return is_listed(point) && point->hits;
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
	struct kt_point *ranked;
	size_t count;
	int err = rank_points(line, line->json ? is_listed : is_listed_or_dropped, &ranked, &count);

	if (!err && count)
		err = kernel_read_symbols(line);
	if (!err)
		print_points(line, ranked, count, true);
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
	int err = rank_points(line, is_hit, &ranked, &count);

	if (!err && !count)
		kt_warn("-r %s: no point has any hits, so none was removed", action->arg);
	count = KT_MIN(count, action->value);
	/* Symbols are read faster once the hottest points are out of the way. */
	if (!err && count && !line->dry_run)
		err = remove_points(line, ranked, count);
	if (!err && count && kernel_read_symbols(line))
		kt_warn("showing addresses: %s", kt_error());
	if (!err)
		print_points(line, ranked, count, true);
	free(ranked);
	return err;
}

const struct action_ops remove_hottest_ops = {
	.parse = parse_remove_hottest,
	.apply = apply_remove_hottest,
	.preview = apply_remove_hottest,
	.flags = ACTION_PRINTS | ACTION_REMOVES_POINTS,
};
