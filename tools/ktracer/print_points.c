// SPDX-License-Identifier: GPL-2.0-only
/* Prints points as a function list or as JSON. */
#include <stdio.h>

#include "actions.h"
#include "graph.h"
#include "lib/out/number.h"
#include "lib/overhead/overhead.h"
#include "lib/sym/names.h"
#include "probes.h"

#define COMMENT_COLUMN	40

static void print_hits(struct line *line, const struct kt_point *point)
{
	kt_out_printf(&line->out, "%llu hit%s", point->hits, kt_plural(point->hits));
	if (point->state == KT_POINT_OVER_BUDGET) {
		kt_out_str(&line->out, ", ");
		kt_overhead_describe_drop(&line->out, &line->trace, point);
	} else if (kt_point_silenced(&line->trace, point)) {
		kt_out_str(&line->out, ", counted only while kprobes were on");
	} else if (point->missed_ns) {
		kt_out_str(&line->out, ", traced for part of the time");
	}
}

/* What --dry-run says of a point, from malloc(), or NULL. */
static char *note_on(const struct point_update *update, const struct kt_point *point)
{
	if (!update || update->op == KT_EDIT_REMOVE)
		return NULL;
	if (point->state != KT_POINT_LISTED)
		return kt_strdup("removed: it would run for ktracer's own kretprobes");
	return returns_explain(&update->plan, point);
}

static void print_point_text(struct line *line, const struct kt_point *point, const char *ending,
			     const struct point_update *update)
{
	char spelling[KT_SPELLING_MAX], *note = note_on(update, point), *text;
	bool gone = point->state != KT_POINT_LISTED;
	size_t width = gone ? 2 : 0, bytes;

	bytes = strlen(kt_point_spelling(&line->trace.symtab, point, spelling));
	snprintf(spelling + bytes, sizeof(spelling) - bytes, "%s", ending);
	text = kt_point_line(spelling, probes_find(line, point));
	kt_out_str(&line->out, gone ? "# " : "");
	width += kt_out_text(&line->out, text, strlen(text));
	free(text);
	if (note || !update) {
		kt_out_repeat(&line->out, ' ', width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 1);
		kt_out_str(&line->out, "# ");
	}
	if (note)
		kt_out_text(&line->out, note, strlen(note));
	else if (!update)
		print_hits(line, point);
	kt_out_char(&line->out, '\n');
	free(note);
}

static void print_points_text(struct line *line, const struct kt_point *points, size_t count,
			      const struct kt_waiting_list *waiting, const struct point_update *update)
{
	/* Roots with nothing else to trace would read back as every function, but for %return. */
	bool only_roots = true;

	for (const struct kt_point *point = points; point < points + count; point++)
		only_roots &= point->state != KT_POINT_LISTED || !graph_is_ordinary(point->flags);
	kt_vec_each(entry, waiting)
		only_roots &= kt_waiting_excludes(entry) || !graph_is_ordinary(entry->point_flags);
	only_roots &= !update || update->op == KT_EDIT_REPLACE;
	for (const struct kt_point *point = points; point < points + count; point++)
		print_point_text(line, point,
				 only_roots && point->flags & KT_POINTF_GRAPH ? "%return" : "", update);
	waiting_print_text(&line->out, waiting, only_roots ? "%return" : "");
}

void print_point_keys(struct line *line, struct kt_json *json, const struct kt_point *point)
{
	const struct kt_symbol *symbol = kt_symtab_point(&line->trace.symtab, point);

	kt_json_text(json, "function", kt_point_name(symbol, point));
	kt_json_text(json, "module", symbol ? symbol->image->name : NULL);
	kt_json_put(json, "address", kt_cell_hex(point->address + point->offset));
}

static void print_point_json(struct line *line, struct kt_json *json, const struct kt_point *point,
			     const struct point_update *update)
{
	const struct kt_probe *probe = probes_find(line, point);
	char *note = note_on(update, point);

	kt_json_open(json, NULL, '{');
	print_point_keys(line, json, point);
	kt_json_put(json, "hits", update ? kt_cell_unknown() : kt_cell_uint(point->hits));
	kt_json_text(json, "returns", !(point->flags & KT_POINTF_RETURNS) ? NULL :
		     point->flags & KT_POINTF_WRAP ? "wrap" : "kretprobe");
	kt_json_bool(json, "root", point->flags & KT_POINTF_GRAPH);
	kt_json_put(json, "depth", graph_depth_cell(point));
	if (point->flags & KT_POINTF_EVENT)
		kt_json_bool(json, "event", true);
	if (probe)
		kt_json_text(json, "probe", probe->strings);
	if (update)
		kt_json_text(json, "note", note);
	kt_json_close(json, '}');
	free(note);
}

static void print_points_json(struct line *line, const struct kt_point *points, size_t count,
			      const struct kt_waiting_list *waiting, const struct point_update *update)
{
	struct kt_json json = { .out = &line->out };

	kt_json_open(&json, NULL, '[');
	for (const struct kt_point *point = points; point < points + count; point++) {
		if (point > points)
			kt_json_new_line(&json);
		print_point_json(line, &json, point, update);
	}
	waiting_print_json(&json, waiting);
	kt_json_close(&json, ']');
	kt_out_char(&line->out, '\n');
}

void print_list(struct line *line, const struct kt_point *points, size_t count,
		const struct kt_waiting_list *waiting, const struct point_update *update)
{
	struct kt_waiting_list shown = waiting_unloaded(waiting);

	if (line->json)
		print_points_json(line, points, count, &shown, update);
	else
		print_points_text(line, points, count, &shown, update);
	free(shown.at);
}

void print_points(struct line *line, const struct kt_point *points, size_t count,
		  const struct point_update *update)
{
	print_list(line, points, count, &(struct kt_waiting_list){}, update);
}
