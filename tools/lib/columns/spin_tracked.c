// SPDX-License-Identifier: GPL-2.0-only
/* A record that lists its CPU's locks needs no bound. */
#include "lib/columns/getters.h"
#include "lib/columns/value.h"

/* Every row comes with the bound filled in. */
static bool wanted(const struct kt_trace *trace)
{
	return trace->info.features & KT_FEAT_LOCKS && trace->info.features & KT_FEAT_SPIN_BOUND;
}

static void feed(struct kt_row *row, const struct kt_trace *trace __maybe_unused,
		 void *state __maybe_unused, void *cpu __maybe_unused)
{
	const struct kt_record *rec = row->event.rec;
	const struct kt_item *item = kt_record_item(rec, KT_ITEM_LOCKS);

	if (item) {
		row->spin_kind = KT_SPIN_TRACKED;
		row->spin_depth = KT_MIN(item->count, rec->context & KT_CTX_PREEMPT);
	}
}

const struct kt_tracker kt_spin_tracked_tracker = {
	.wanted = wanted,
	.feed = feed,
};

KT_GETTER(locks)
{
	const struct kt_record *rec = row->event.rec;
	const struct kt_item *item;

	if (row->spin_kind != KT_SPIN_TRACKED)
		return kt_cell_unknown();
	if (!row->spin_depth)
		return kt_cell_literal("none");
	item = kt_record_item(rec, KT_ITEM_LOCKS);
	kt_field_start(field);
	for (u32 i = 0; i < row->spin_depth - 1; i++) {
		kt_out_lock(&field->text, field->names, item->value[i], rec->time);
		kt_out_char(&field->text, ',');
	}
	return kt_field_finish_lock(field, item->value[row->spin_depth - 1], rec->time);
}

KT_GETTER(lock)
{
	const struct kt_record *rec = row->event.rec;

	if (!kt_record_is_lock(rec))
		return kt_cell_unknown();
	kt_field_start(field);
	return kt_field_finish_lock(field, rec->lock.address, rec->time);
}

KT_GETTER(hold_nsec)
{
	u64 cycles;

	if (!kt_record_hold(row->event.rec, &cycles))
		return kt_cell_unknown();
	return kt_cell_span_ns(field->trace, cycles);
}

bool kt_trace_has_locks(const struct kt_trace *trace, unsigned int index __maybe_unused)
{
	return trace->config.locks;
}
