// SPDX-License-Identifier: GPL-2.0-only
/* The columns that need debug information: typed arguments, and the caller's source line. */
#include "lib/columns/getters.h"
#include "lib/columns/value.h"
#include "lib/sym/lines.h"

#define PARAMETER_BITS	12

/* A cache entry with all that is needed to print one parameter of one function. */
struct parameter {
	u64 ip;
	u32 epoch;			/* kt_names.epoch when it was filled */
	bool absent;
	u8 label_bytes;			/* 0 if the label does not fit */
	char label[26];			/* "name=" */
	const struct kt_type_set *set;	/* NULL if the value is to be shown raw */
	struct kt_value_type type;
};

KT_GETTER(nr_args)
{
	const struct kt_event *event = row->event;
	const struct kt_prototype *proto;

	if (!kt_event_has_args(event))
		return kt_cell_unknown();
	proto = kt_names_signature(field->names, event).proto;
	return proto ? kt_cell_uint(proto->nr_args) : kt_cell_unknown();
}

/* Whether the registers after the declared parameters may still hold arguments. */
static bool may_have_more(struct kt_signature signature)
{
	const struct kt_prototype *proto = signature.proto;

	return proto->flags & KT_PROTO_VARIADIC ||
	       (proto->nr_args && kt_signature_return(signature)[proto->nr_args].kind ==
				  KT_VALUE_RAW);
}

static void put_label(struct kt_out *out, const struct parameter *param)
{
	kt_out_str(out, param->type.name ? param->set->strings.at + param->type.name : "_");
	kt_out_char(out, '=');
}

static void describe(struct parameter *param, struct kt_field *field, const struct kt_event *event)
{
	struct kt_signature signature = kt_names_signature(field->names, event);

	*param = (struct parameter){ .ip = event->ip, .epoch = field->names->epoch };
	if (!signature.proto)
		return;
	if (field->index >= signature.proto->nr_args) {
		param->absent = !may_have_more(signature);
		return;
	}
	param->type = kt_signature_return(signature)[1 + field->index];
	if (param->type.kind == KT_VALUE_RAW)
		return;
	param->set = signature.set;
	put_label(kt_field_start(field), param);
	if (kt_out_length(&field->text) <= sizeof(param->label)) {
		param->label_bytes = kt_out_length(&field->text);
		memcpy(param->label, field->text.buf, param->label_bytes);
	}
}

static const struct parameter *find_parameter(struct kt_field *field, const struct kt_event *event)
{
	struct parameter *param;

	if (unlikely(!field->cache))
		field->cache = kt_zalloc(1 << PARAMETER_BITS, sizeof(*param));
	param = field->cache;
	param += event->ip * 0x9e3779b97f4a7c15ULL >> (64 - PARAMETER_BITS);
	kt_names_refresh(field->names, event->time);
	if (unlikely(param->ip != event->ip || param->epoch != field->names->epoch))
		describe(param, field, event);
	return param;
}

KT_GETTER(typed_arg)
{
	const struct kt_event *event = row->event;
	const struct parameter *param;
	struct kt_out *out = &field->text;
	u64 raw = event->arg[field->index];

	if (unlikely(!kt_event_has_args(event))) {
		if (field->index || !(kt_event_is_lock(event) || kt_event_is_lock_wait(event)))
			return kt_cell_unknown();
		kt_out_str(kt_field_start(field), "lock=");
		return kt_field_finish_row_lock(field, row);
	}
	param = find_parameter(field, event);
	if (!param->set)
		return param->absent ? kt_cell_unknown() : kt_cell_hex(raw);

	kt_out_reset(out);
	memcpy(kt_out_reserve(out, sizeof(param->label)), param->label, sizeof(param->label));
	out->pos += param->label_bytes;
	if (unlikely(!param->label_bytes))
		put_label(out, param);
	return kt_field_finish_value(field, param->set, &param->type, raw, event->time);
}

KT_GETTER(line)
{
	const struct kt_place *place = kt_names_caller(field->names, row->event);

	if (!place->symbol || !place->symbol->image->lines)
		return kt_cell_unknown();
	/* The call ends where its return address begins. */
	return kt_cell_text(kt_lines_find(place->symbol->image->lines, place->address - 1));
}

bool kt_trace_has_lines(const struct kt_trace *trace)
{
	kt_vec_each(image, &trace->symtab.images)
		if ((*image)->lines)
			return true;
	return false;
}
