// SPDX-License-Identifier: GPL-2.0-only
/* -F: the function list, hottest first. In text it is one that ktracer -I takes. */
#include "lib/list/list.h"
#include "lib/out/number.h"
#include "lib/overhead/overhead.h"
#include "lib/sym/names.h"
#include "lib/views/views.h"

#define COMMENT_COLUMN	40

static const char *state_name(const struct kt_point *point)
{
	if (point->state == KT_POINT_REMOVED)
		return "removed";
	if (point->state == KT_POINT_OVER_BUDGET)
		return "budget";
	if (point->state == KT_POINT_INIT_DONE)
		return "init-freed";
	return point->state == KT_POINT_UNLOADED ? "unloaded" : "listed";
}

static void print_line(struct kt_report *report, const struct kt_point *point, const char *entry)
{
	bool gone = kt_point_gone(point);
	struct kt_out *out = report->out;
	size_t width = gone ? 2 : 0;

	kt_out_printf(out, "%s%s", report->tags ? "L " : "", gone ? "# " : "");
	width += (point->probe ? kt_out_text : kt_out_word)(out, entry, strlen(entry));
	kt_out_repeat(out, ' ', width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 1);
	kt_out_printf(out, "# %llu hit%s%s", point->hits, kt_plural(point->hits), gone ? ", " : "");
	if (point->state == KT_POINT_OVER_BUDGET)
		kt_overhead_describe_drop(out, report->rows->trace, point);
	else if (gone)
		kt_out_str(out, state_name(point));
	else if (kt_point_silenced(report->rows->trace, point))
		kt_out_str(out, ", counted only while kprobes were on");
	else if (point->missed_ns)
		kt_out_str(out, ", traced for part of the time");
	kt_out_char(out, '\n');
}

static void print_row(struct kt_table *table, struct kt_trace *trace,
		      const struct kt_point *point, const char *entry)
{
	const struct kt_symbol *symbol = kt_symtab_point(&trace->symtab, point);
	u64 removed_ns = kt_trace_mono_ns(trace, point->removed_time);
	bool partial = point->missed_ns || !trace->totals_final || kt_point_silenced(trace, point);
	bool budget = point->state == KT_POINT_OVER_BUDGET;

	kt_table_row(table, (struct kt_cell[]){
		kt_cell_text(kt_point_name(symbol, point)),
		kt_cell_text(symbol ? symbol->image->name : NULL),
		kt_cell_hex(point->address + point->offset),
		kt_cell_uint(point->hits),
		kt_cell_text(state_name(point)),
		kt_cell_text(entry),
		kt_point_gone(point) ? kt_cell_fixed(removed_ns, 9) : kt_cell_unknown(),
		budget ? kt_cell_uint(point->removed_rate) : kt_cell_unknown(),
		kt_cell_text(partial ? "partial" : "exact"),
	});
}

void points_print(struct kt_report *report)
{
	static const struct kt_heading headings[] = {
		{ "Function", 0 }, { "Module", 0 }, { "Address", 0 }, { "Hits", 0 }, { "State", 0 },
		{ "Entry", 0 }, { "RemovedSec", 0 }, { "RemovedRate", 0 }, { "Basis", 0 },
	};
	struct kt_trace *trace = report->rows->trace;
	struct kt_point *points = kt_zalloc(trace->points.n, sizeof(*points));
	struct kt_table *table = NULL;
	char spelling[KT_SPELLING_MAX];

	for (size_t i = 0; i < trace->points.n; i++)
		points[i] = trace->points.at[i];
	qsort(points, trace->points.n, sizeof(*points), kt_point_hottest_first);

	if (report->table_format == KT_TABLE_TEXT)
		kt_report_note(report, "Function list, hottest first:");
	else
		table = kt_table_begin(report->out, report->table_format, headings,
				       ARRAY_SIZE(headings), 0);
	for (size_t i = 0; i < trace->points.n; i++) {
		char *entry = kt_point_line(kt_point_spelling(&trace->symtab, &points[i], spelling),
					    kt_probes_find(&trace->probes, points[i].probe));

		if (table)
			print_row(table, trace, &points[i], entry);
		else
			print_line(report, &points[i], entry);
		free(entry);
	}
	kt_table_end(table);
	free(points);
}
