// SPDX-License-Identifier: GPL-2.0-only
/* The columns of tracked spinlocks, and of waits for locks. */
#include "lib/columns/getters.h"
#include "lib/columns/value.h"
#include "lib/rows/lock_waits.h"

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

struct kt_cell kt_field_finish_row_lock(struct kt_field *field, const struct kt_row *row)
{
	const struct kt_lock_wait *wait = row->lock_wait;
	const struct kt_event *event = row->event;

	if (kt_event_is_lock(event))
		return kt_field_finish_lock(field, event->lock.address, event->time);
	if (!wait->member || kt_names_data(field->names, wait->address, event->time))
		return kt_field_finish_lock(field, wait->address, event->time);
	kt_out_member(&field->text, wait->member, wait->member_offset);
	return kt_field_finish(field);
}

KT_GETTER(lock)
{
	if (!kt_event_is_lock(row->event) && !kt_event_is_lock_wait(row->event))
		return kt_cell_unknown();
	kt_field_start(field);
	return kt_field_finish_row_lock(field, row);
}

KT_GETTER(lock_kind)
{
	if (!kt_event_is_lock_wait(row->event))
		return kt_cell_unknown();
	return kt_cell_text(kt_lock_kind_name(row->lock_wait->kind));
}

KT_GETTER(lock_wait_nsec)
{
	u64 cycles;

	if (!kt_row_lock_waited(row, &cycles))
		return kt_cell_unknown();
	return kt_cell_span_ns(field, cycles);
}

KT_GETTER(hold_nsec)
{
	u64 cycles;

	if (!kt_row_hold(row, &cycles))
		return kt_cell_unknown();
	return kt_cell_span_ns(field, cycles);
}

bool kt_trace_has_locks(const struct kt_trace *trace)
{
	return trace->config.locks;
}

bool kt_trace_has_contention(const struct kt_trace *trace)
{
	return trace->config.contention;
}
