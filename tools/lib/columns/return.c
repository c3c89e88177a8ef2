// SPDX-License-Identifier: GPL-2.0-only
/* The columns of a return: its value, its times and notes. */
#include <stdint.h>

#include "lib/columns/getters.h"
#include "lib/columns/value.h"

struct kt_cell kt_field_signed_result(struct kt_field *field, s64 value)
{
	const char *name = value < 0 && value >= -KT_MAX_ERRNO ? kt_errno_name((int)-value) : NULL;

	if (!name)
		return kt_cell_int(value);
	kt_out_char(kt_field_start(field), '-');
	kt_out_str(&field->text, name);
	/* The cell is plain, or CSV would escape the minus sign as the start of a formula. */
	return kt_cell_plain(field->text.buf, kt_out_length(&field->text));
}

static struct kt_cell typed_result(struct kt_field *field, const struct kt_event *event,
				   struct kt_signature signature)
{
	const struct kt_value_type *type = kt_signature_return(signature);
	s64 value = kt_value_signed(type, event->ret.value);
	bool number = !type->nr_enumerators;

	if (type->kind == KT_VALUE_VOID)
		return kt_cell_literal("void");
	if (type->kind == KT_VALUE_RAW || type->kind == KT_VALUE_BITS)
		return kt_cell_hex(kt_value_unsigned(type, event->ret.value));
	/* A long this far below zero is an address. */
	if (number && type->kind == KT_VALUE_SIGNED)
		return value < INT32_MIN ? kt_cell_hex(value) : kt_field_signed_result(field, value);
	/* Pointers and unsigned longs carry errnos too. */
	if (number && type->bytes == sizeof(u64) && value < 0 && value >= -KT_MAX_ERRNO)
		return kt_field_signed_result(field, value);
	if (number && type->kind == KT_VALUE_UNSIGNED) {
		u64 bits = kt_value_unsigned(type, event->ret.value);

		return bits > UINT32_MAX ? kt_cell_hex(bits) : kt_cell_uint(bits);
	}
	kt_field_start(field);
	return kt_field_finish_value(field, signature.set, type, event->ret.value, event->time);
}

KT_GETTER(ret)
{
	const struct kt_event *event = row->event;
	s64 value = kt_value_untyped(event->ret.value);
	struct kt_signature signature;

	if (event->type != KT_EVENT_RETURN)
		return kt_cell_unknown();
	signature = kt_names_signature(field->names, event);
	if (signature.proto)
		return typed_result(field, event, signature);
	if (value < -KT_MAX_ERRNO || value > INT32_MAX)
		return kt_cell_hex(event->ret.value);
	return kt_field_signed_result(field, value);
}

KT_GETTER(raw_ret)
{
	const struct kt_event *event = row->event;

	return event->type == KT_EVENT_RETURN ? kt_cell_hex(event->ret.value) : kt_cell_unknown();
}

KT_GETTER(duration)
{
	u64 cycles;

	if (!kt_event_duration(row->event, &cycles))
		return kt_cell_unknown();
	return kt_cell_span_ns(field, cycles);
}

KT_GETTER(net_nsec)
{
	return row->has_net ? kt_cell_uint(row->net_ns) : kt_cell_unknown();
}

KT_GETTER(self_nsec)
{
	return row->has_net ? kt_cell_uint(row->self_ns) : kt_cell_unknown();
}

KT_GETTER(note)
{
	const struct kt_event *event = row->event;
	bool orphan = event->type == KT_EVENT_RETURN && !row->paired &&
		      !(event->flags & KT_EVENTF_ALONE);

	if (event->flags & KT_EVENTF_TRIGGER)
		return kt_cell_text(orphan ? "trigger/orphan" : "trigger");
	return kt_cell_text(orphan ? "orphan" : NULL);
}

static bool any_point_has(const struct kt_trace *trace, u32 flags)
{
	kt_vec_each(point, &trace->points)
		if (point->flags & flags)
			return true;
	return false;
}

bool kt_default_with_returns(const struct kt_trace *trace)
{
	return any_point_has(trace, KT_POINTF_RETURNS);
}

bool kt_trace_has_returns_or_events(const struct kt_trace *trace)
{
	return any_point_has(trace, KT_POINTF_RETURNS | KT_POINTF_EVENT);
}

bool kt_default_with_notes(const struct kt_trace *trace)
{
	return any_point_has(trace, KT_POINTF_RETURNS | KT_POINTF_STOP);
}
