// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame is shown only once it is known to be wanted, and then after those around it. For
 * an unseen caller that is when a callee is, and with a least time, when it or a callee
 * has lasted so long. So nothing has to be held back but the frames themselves.
 */
#include "lib/rows/focus.h"

#include "lib/rows/function.h"
#include "lib/rows/intervals.h"

static void show(struct kt_nest *nest, struct kt_track *track, struct kt_call *call)
{
	struct kt_call *parent = kt_call_parent(track, call);

	if (parent && !parent->shown) {
		if (parent->resumed)
			parent->time = call->time;
		show(nest, track, parent);
	}
	call->shown = true;
	kt_nest_notify(nest, enter, track, call);
}

/* Links @call to the nearest frame that it is sure to lie within, if there is any. */
static void replace_guess(struct kt_track *track, struct kt_call *call)
{
	const struct kt_call *parent;

	for (; (parent = kt_call_parent(track, call)); call->parent--) {
		if (parent->paired) {
			call->link = KT_LINK_OPEN;
			return;
		}
		/* Whether or not it is a tail call, it came from the same caller. */
		if (call->link == KT_LINK_TAIL && parent->sp != call->sp) {
			call->link = KT_LINK_CALLER;
			return;
		}
	}
	call->link = KT_LINK_NONE;
}

/* Ends the frames between @call and its parent for the view, until a later call needs them. */
static void suspend_passed_over(struct kt_nest *nest, struct kt_track *track, struct kt_call *call)
{
	for (struct kt_call *frame = call; frame-- > track->frames.at + call->parent;) {
		if (!frame->shown)
			continue;
		kt_nest_notify(nest, leave, track, frame, NULL);
		frame->shown = false;
		frame->resumed = true;
	}
}

static bool is_root(const struct kt_focus *focus, const struct kt_symbol *symbol)
{
	return symbol && function_is(focus->root, symbol->image->name, symbol->name);
}

static void place(struct kt_nest *nest, struct kt_track *track, struct kt_call *call)
{
	const struct kt_call *parent = kt_call_parent(track, call);
	const struct kt_focus *focus = &nest->focus;

	if (parent && parent->in_root) {
		call->in_root = true;
		call->depth = parent->depth + 1;
		call->level = parent->level + 1;
		return;
	}
	if (focus->root && !is_root(focus, call->symbol))
		return;
	nest->found_root = true;
	call->in_root = true;
	call->parent = 0;
	call->link = KT_LINK_NONE;
	/* The first level is that of a call with a record, unless a root was asked for. */
	call->level = !call->unseen || focus->root;
}

static bool is_within_limits(const struct kt_focus *focus, const struct kt_call *call)
{
	return call->in_root && (!focus->levels || call->level <= focus->levels);
}

bool kt_focus_enter(struct kt_nest *nest, struct kt_track *track)
{
	struct kt_call *call = kt_track_top(track);
	bool detached = false;

	call->parent = track->frames.n - 1;
	if (nest->no_guesses && kt_link_is_guess(call->link)) {
		replace_guess(track, call);
		detached = !call->parent;
	}
	place(nest, track, call);
	nest->nr_detached += detached && call->in_root;
	if (unlikely(call->parent != track->frames.n - 1))
		suspend_passed_over(nest, track, call);
	if (!call->unseen && !nest->focus.min_ns && is_within_limits(&nest->focus, call))
		show(nest, track, call);
	return call->shown;
}

static bool lasted(struct kt_nest *nest, u64 start, u64 end)
{
	return end >= start && kt_clock_span_ns(&nest->clock, nest->names->trace, end - start) >=
			       nest->focus.min_ns;
}

bool kt_focus_leave(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row)
{
	struct kt_call *call = kt_track_top(track), *parent = kt_call_parent(track, call);

	if (row && row->has_net)
		call->self_ns += row->self_ns;
	if (!call->shown && call->paired && is_within_limits(&nest->focus, call) &&
	    lasted(nest, call->time, track->time))
		show(nest, track, call);
	if (call->shown)
		kt_nest_notify(nest, leave, track, call, row);
	if (parent && !(call->shown && call->paired))
		parent->self_ns += call->self_ns;
	return call->shown;
}

bool kt_focus_wants_pause(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row,
			  struct kt_call **host)
{
	struct kt_call *call = kt_track_top(track);

	if ((call ? !call->in_root : !!nest->focus.root) ||
	    kt_interval_ns(row->interval) < nest->focus.min_ns)
		return false;
	while (call && !(is_within_limits(&nest->focus, call) && (call->shown || call->paired)))
		call = kt_call_parent(track, call);
	if (call && !call->shown)
		show(nest, track, call);
	*host = call;
	return true;
}

bool kt_focus_wants(struct kt_nest *nest, const struct kt_track *track,
		    const struct kt_row *row)
{
	const struct kt_call *top = kt_track_top(track);
	const struct kt_event *event = row->event;
	const struct kt_focus *focus = &nest->focus;

	if (event->type == KT_EVENT_MARK && !focus->root)
		return true;
	if (focus->root && event->flags & KT_EVENTF_ALONE &&
	    is_root(focus, kt_names_function(nest->names, event)->symbol))
		nest->found_root = true;
	else if (top ? !is_within_limits(focus, top) : !!focus->root)
		return false;
	return !focus->min_ns ||
	       (event->type == KT_EVENT_RETURN && lasted(nest, event->ret.entry_time, event->time));
}
