// SPDX-License-Identifier: GPL-2.0-only
/* A call as its source has it: typed arguments, and the caller's line. */
#include "lib/report/getters.h"
#include "lib/report/value.h"
#include "lib/sym/lines.h"

KT_GETTER(nr_args)
{
	const struct kt_record *rec = row->event.rec;
	const struct kt_prototype *proto;

	proto = rec->type == KT_REC_ENTRY ? kt_names_signature(field->names, rec).proto : NULL;
	return proto ? kt_cell_uint(proto->nr_args) : kt_cell_unknown();
}

/* Past its parameters, a function's registers mean something only if there may be more. */
static bool may_have_more(struct kt_signature signature)
{
	const struct kt_prototype *proto = signature.proto;

	return proto->flags & KT_PROTO_VARIADIC ||
	       (proto->nr_args && kt_signature_return(signature)[proto->nr_args].kind ==
				  KT_VALUE_RAW);
}

KT_GETTER(typed_arg)
{
	const struct kt_record *rec = row->event.rec;
	const struct kt_value_type *type;
	struct kt_signature signature;
	u64 raw = rec->arg[field->index];

	if (unlikely(rec->type != KT_REC_ENTRY)) {
		if (field->index || !kt_record_is_lock(rec))
			return kt_cell_unknown();
		kt_out_str(kt_field_start(field), "lock=");
		return kt_field_finish_lock(field, rec->lock.address, rec->time);
	}
	signature = kt_names_signature(field->names, rec);
	if (!signature.proto)
		return kt_cell_hex(raw);
	if (field->index >= signature.proto->nr_args)
		return may_have_more(signature) ? kt_cell_hex(raw) : kt_cell_unknown();
	type = kt_signature_return(signature) + 1 + field->index;
	if (type->kind == KT_VALUE_RAW)
		return kt_cell_hex(raw);

	kt_out_str(kt_field_start(field),
		   type->name ? signature.set->strings.at + type->name : "_");
	kt_out_char(&field->text, '=');
	return kt_field_finish_value(field, signature.set, type, raw, rec->time);
}

KT_GETTER(line)
{
	const struct kt_place *place = kt_names_caller(field->names, row->event.rec);

	if (!place->symbol || !place->symbol->image->lines)
		return kt_cell_unknown();
	/* The call ends where its return address begins. */
	return kt_cell_text(kt_lines_find(place->symbol->image->lines, place->address - 1));
}

bool kt_trace_has_lines(const struct kt_trace *trace, unsigned int index __maybe_unused)
{
	kt_vec_each(image, &trace->symtab.images)
		if ((*image)->lines)
			return true;
	return false;
}
