// SPDX-License-Identifier: GPL-2.0-only
/* The columns of tracked spinlocks. */
#include "lib/columns/getters.h"
#include "lib/columns/value.h"

KT_GETTER(locks)
{
	const struct kt_event *event = row->event;
	const struct kt_part *part;

	if (row->spin_kind != KT_SPIN_TRACKED)
		return kt_cell_unknown();
	if (!row->spin_depth)
		return kt_cell_literal("none");
	part = row->parts[KT_PART_LOCKS];
	kt_field_start(field);
	for (u32 i = 0; i < row->spin_depth - 1; i++) {
		kt_out_lock(&field->text, field->names, part->value[i], event->time);
		kt_out_char(&field->text, ',');
	}
	return kt_field_finish_lock(field, part->value[row->spin_depth - 1], event->time);
}

KT_GETTER(lock)
{
	const struct kt_event *event = row->event;

	if (!kt_event_is_lock(event))
		return kt_cell_unknown();
	kt_field_start(field);
	return kt_field_finish_lock(field, event->lock.address, event->time);
}

KT_GETTER(hold_nsec)
{
	u64 cycles;

	if (!kt_event_hold(row->event, &cycles))
		return kt_cell_unknown();
	return kt_cell_span_ns(field, cycles);
}

bool kt_trace_has_locks(const struct kt_trace *trace)
{
	return trace->config.locks;
}
