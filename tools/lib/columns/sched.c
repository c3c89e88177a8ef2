// SPDX-License-Identifier: GPL-2.0-only
/* The columns of switches and wake-ups, and the part of a call that was spent off the CPU. */
#include "lib/columns/getters.h"
#include "lib/rows/sched_names.h"

KT_GETTER(sleep_nsec)
{
	return row->has_off_cpu ? kt_cell_uint(row->sleep_ns) : kt_cell_unknown();
}

KT_GETTER(wait_nsec)
{
	return row->has_off_cpu ? kt_cell_uint(row->wait_ns) : kt_cell_unknown();
}

KT_GETTER(state)
{
	if (!kt_event_is_switch_out(row->event) || !row->event->sched.state)
		return kt_cell_unknown();
	kt_out_char(kt_field_start(field), row->event->sched.state);
	return kt_field_finish(field);
}

KT_GETTER(other_task)
{
	const struct kt_event *event = row->event;

	if (event->type != KT_EVENT_SWITCH || (row->interval && row->interval->unfinished))
		return kt_cell_unknown();
	kt_out_task(kt_field_start(field), event->sched.name, event->sched.tid);
	return kt_field_finish(field);
}

KT_GETTER(waker)
{
	const struct kt_event *wakeup = row->interval ? row->interval->wakeup : row->event;

	if (!wakeup || wakeup->type != KT_EVENT_WAKEUP)
		return kt_cell_unknown();
	kt_out_waker(kt_field_start(field), field->names, wakeup);
	return kt_out_length(&field->text) ? kt_field_finish(field) : kt_cell_unknown();
}

bool kt_default_with_sched(const struct kt_trace *trace)
{
	return kt_trace_has_sched(trace);
}
