// SPDX-License-Identifier: GPL-2.0-only
/* The columns that say what an event is: its type, function, caller, arguments and globals. */
#include "lib/columns/getters.h"
#include "lib/out/number.h"

KT_GETTER(type)
{
	static const char * const names[] = {
		[KT_EVENT_ENTRY] = "entry",
		[KT_EVENT_RETURN] = "return",
		[KT_EVENT_PROBE] = "probe",
		[KT_EVENT_SAMPLE] = "sample",
		[KT_EVENT_MARK] = "mark",
		[KT_EVENT_LOCK] = "lock",
		[KT_EVENT_UNLOCK] = "unlock",
		[KT_EVENT_TRACEPOINT] = "event",
		[KT_EVENT_SWITCH] = "switch-out",
		[KT_EVENT_WAKEUP] = "wakeup",
		[KT_EVENT_WAIT] = "wait",
		[KT_EVENT_WAITED] = "waited",
	};
	u8 type = row->event->type;

	if (kt_event_is_switch_in(row->event))
		return kt_cell_literal("switch-in");
	if (type >= ARRAY_SIZE(names) || !names[type])
		return kt_cell_unknown();
	return kt_cell_plain(names[type], strlen(names[type]));
}

bool kt_default_with_types(const struct kt_trace *trace)
{
	return kt_trace_has_returns_or_events(trace) || kt_default_with_sched(trace) ||
	       kt_trace_has_contention(trace);
}

KT_GETTER(module)
{
	const struct kt_event *event = row->event;
	const struct kt_symbol *symbol = kt_names_function(field->names, event)->symbol;

	if (kt_event_in_user_mode(event))
		return kt_field_user_frame(field, row, 0, KT_FRAME_OBJECT);
	if (!symbol || event->type == KT_EVENT_MARK)
		return kt_cell_unknown();
	return kt_cell_text(symbol->image->name);
}

KT_GETTER(function)
{
	const struct kt_event *event = row->event;
	const struct kt_place *place;

	if (unlikely(event->type == KT_EVENT_MARK)) {
		struct kt_cell text = kt_row_mark(row);

		kt_out_str(kt_field_start(field), "mark: ");
		kt_out_cell_raw(&field->text, text);
		return kt_field_finish(field);
	}
	if (kt_event_in_user_mode(event))
		return kt_field_user_frame(field, row, 0, KT_FRAME_NAME);
	place = kt_names_function(field->names, event);
	if (unlikely(event->type == KT_EVENT_PROBE) && place->symbol &&
	    event->ip != place->symbol->address) {
		kt_out_str(kt_field_start(field), place->symbol->name);
		kt_out_char(&field->text, '+');
		kt_out_hex(&field->text, event->ip - place->symbol->address);
		return kt_field_finish(field);
	}
	return place->name;
}

KT_GETTER(caller)
{
	if (kt_event_in_user_mode(row->event))
		return kt_field_user_frame(field, row, 1, KT_FRAME_NAME);
	return kt_names_caller(field->names, row->event)->name;
}

KT_GETTER(caller_offset)
{
	const struct kt_place *place = kt_names_caller(field->names, row->event);

	if (kt_event_in_user_mode(row->event))
		return kt_field_user_frame(field, row, 1, KT_FRAME_OFFSET);
	if (!place->symbol)
		return kt_cell_unknown();
	return kt_cell_hex(place->address - place->symbol->address);
}

KT_GETTER(arg)
{
	const struct kt_event *event = row->event;

	if (!kt_event_has_args(event))
		return kt_cell_unknown();
	return kt_cell_hex(event->arg[field->index]);
}

KT_GETTER(global)
{
	const struct kt_part *part = row->parts[KT_PART_GLOBALS];

	if (!part || field->index >= part->count || !KT_PART_VALID(part->info, field->index))
		return kt_cell_unknown();
	return kt_cell_hex(part->value[field->index]);
}

KT_GETTER(mark)
{
	struct kt_cell text = kt_row_mark(row);

	if (text.kind == KT_CELL_UNKNOWN)
		return text;
	kt_out_cell_raw(kt_field_start(field), text);
	return kt_field_finish(field);
}
