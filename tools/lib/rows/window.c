// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/window.h"

#include "lib/base/duration.h"

#define MARK_PREFIX	"mark:"

int kt_edge_parse(struct kt_edge *edge, const char *text)
{
	bool offset = text[0] == '+';
	int err;

	*edge = (struct kt_edge){ .text = text };
	edge->kind = offset ? KT_EDGE_OFFSET : KT_EDGE_ABSOLUTE;
	err = kt_parse_duration(text + offset, &edge->ns);
	if (err != -EINVAL || offset)
		return err;
	edge->kind = KT_EDGE_MARK;
	edge->mark = text;
	if (!strncmp(text, MARK_PREFIX, strlen(MARK_PREFIX)))
		edge->mark += strlen(MARK_PREFIX);
	if (!*edge->mark)
		return kt_fail(EINVAL, "a window needs a time or a marker's text, and got neither");
	return 0;
}

static bool is_marker(const struct kt_edge *edge, const struct kt_row *row)
{
	return edge->kind == KT_EDGE_MARK && row->event->type == KT_EVENT_MARK &&
	       !kt_cell_compare(kt_row_mark(row), kt_cell_text(edge->mark));
}

/* Returns -1, 0 or 1 as @ns is before, at or after the time that @edge names. */
static int compare_time(const struct kt_window *window, const struct kt_edge *edge, u64 ns)
{
	if (edge->kind == KT_EDGE_OFFSET)
		ns -= KT_MIN(ns, window->first_ns);
	return KT_CMP(ns, edge->ns);
}

enum kt_window_side kt_window_place(struct kt_window *window, const struct kt_trace *trace,
				    const struct kt_row *row)
{
	const struct kt_edge *from = &window->from, *to = &window->to;
	u64 ns = kt_trace_mono_ns(trace, row->event->time);

	if (!window->started)
		window->first_ns = ns;
	window->started = true;
	if (window->closed)
		return KT_WINDOW_AFTER;

	if (!window->opened) {
		if (from->kind == KT_EDGE_MARK ? !is_marker(from, row) :
						 compare_time(window, from, ns) < 0)
			return KT_WINDOW_BEFORE;
		window->opened = true;
		window->from_mark_ns = ns;
		/* "--from lap --to lap" runs to the next such marker. */
		if (from->kind == KT_EDGE_MARK && to->kind == KT_EDGE_MARK)
			return KT_WINDOW_INSIDE;
	}
	if (to->kind == KT_EDGE_MARK) {
		window->closed = is_marker(to, row);
		window->to_mark_ns = ns;
		return KT_WINDOW_INSIDE;
	}
	window->closed = to->kind != KT_EDGE_OPEN && compare_time(window, to, ns) > 0;
	return window->closed ? KT_WINDOW_AFTER : KT_WINDOW_INSIDE;
}

int kt_window_check(const struct kt_window *window)
{
	if (window->from.kind == KT_EDGE_MARK && !window->opened)
		return kt_fail(ENOENT, "--from '%s' is not a time, and there is no such marker",
			       window->from.text);
	if (window->to.kind == KT_EDGE_MARK && !window->closed)
		return kt_fail(ENOENT, "--to '%s' is not a time, and there is no such marker%s",
			       window->to.text, window->from.kind ? " after --from" : "");
	return 0;
}

static u64 edge_ns(const struct kt_window *window, const struct kt_edge *edge, u64 mark_ns)
{
	if (edge->kind == KT_EDGE_OFFSET)
		return window->first_ns + KT_MIN(edge->ns, ~window->first_ns);
	return edge->kind == KT_EDGE_MARK ? mark_ns : edge->ns;
}

void kt_window_clip(const struct kt_window *window, u64 *start_ns, u64 *end_ns)
{
	if (window->from.kind)
		*start_ns = KT_MAX(*start_ns, edge_ns(window, &window->from, window->from_mark_ns));
	if (window->to.kind)
		*end_ns = KT_MIN(*end_ns, edge_ns(window, &window->to, window->to_mark_ns));
	*end_ns = KT_MAX(*end_ns, *start_ns);
}

u64 kt_window_length_ns(const struct kt_window *window, u64 start_ns, u64 end_ns)
{
	kt_window_clip(window, &start_ns, &end_ns);
	return end_ns - start_ns;
}
