// SPDX-License-Identifier: GPL-2.0-only
/* What happened. */
#include "lib/columns/getters.h"
#include "lib/out/number.h"

KT_GETTER(type)
{
	static const char * const names[] = {
		[KT_REC_ENTRY] = "entry",
		[KT_REC_RETURN] = "return",
		[KT_REC_PROBE] = "probe",
		[KT_REC_SAMPLE] = "sample",
		[KT_REC_MARK] = "mark",
		[KT_REC_LOCK] = "lock",
		[KT_REC_UNLOCK] = "unlock",
	};
	u8 type = row->event.rec->type;

	if (type >= ARRAY_SIZE(names) || !names[type])
		return kt_cell_unknown();
	return kt_cell_plain(names[type], strlen(names[type]));
}

KT_GETTER(module)
{
	const struct kt_record *rec = row->event.rec;
	const struct kt_symbol *symbol = kt_names_function(field->names, rec)->symbol;

	if (kt_record_in_user_mode(rec))
		return kt_field_user_frame(field, rec, 0, KT_FRAME_OBJECT);
	if (!symbol || rec->type == KT_REC_MARK)
		return kt_cell_unknown();
	return kt_cell_text(symbol->image->name);
}

KT_GETTER(function)
{
	const struct kt_record *rec = row->event.rec;
	const struct kt_place *place;

	if (unlikely(rec->type == KT_REC_MARK)) {
		struct kt_cell text = kt_record_mark(rec);

		kt_out_str(kt_field_start(field), "mark: ");
		kt_out_cell_raw(&field->text, text);
		return kt_field_finish(field);
	}
	if (kt_record_in_user_mode(rec))
		return kt_field_user_frame(field, rec, 0, KT_FRAME_NAME);
	place = kt_names_function(field->names, rec);
	if (unlikely(rec->type == KT_REC_PROBE) && place->symbol &&
	    rec->ip != place->symbol->address) {
		kt_out_str(kt_field_start(field), place->symbol->name);
		kt_out_char(&field->text, '+');
		kt_out_hex(&field->text, rec->ip - place->symbol->address);
		return kt_field_finish(field);
	}
	return place->name;
}

KT_GETTER(caller)
{
	if (kt_record_in_user_mode(row->event.rec))
		return kt_field_user_frame(field, row->event.rec, 1, KT_FRAME_NAME);
	return kt_names_caller(field->names, row->event.rec)->name;
}

KT_GETTER(caller_offset)
{
	const struct kt_place *place = kt_names_caller(field->names, row->event.rec);

	if (kt_record_in_user_mode(row->event.rec))
		return kt_field_user_frame(field, row->event.rec, 1, KT_FRAME_OFFSET);
	if (!place->symbol)
		return kt_cell_unknown();
	return kt_cell_hex(place->address - place->symbol->address);
}

KT_GETTER(arg)
{
	const struct kt_record *rec = row->event.rec;

	return rec->type == KT_REC_ENTRY ? kt_cell_hex(rec->arg[field->index]) : kt_cell_unknown();
}

KT_GETTER(global)
{
	const struct kt_item *item = kt_record_item(row->event.rec, KT_ITEM_GLOBALS);

	if (!item || field->index >= item->count || !KT_ITEM_VALID(item->info, field->index))
		return kt_cell_unknown();
	return kt_cell_hex(item->value[field->index]);
}

KT_GETTER(mark)
{
	struct kt_cell text = kt_record_mark(row->event.rec);

	if (text.kind == KT_CELL_UNKNOWN)
		return text;
	kt_out_cell_raw(kt_field_start(field), text);
	return kt_field_finish(field);
}
