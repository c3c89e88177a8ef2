// SPDX-License-Identifier: GPL-2.0-only
#include "lib/columns/values.h"

#include <stdio.h>

#include "lib/columns/getters.h"
#include "lib/columns/value.h"
#include "lib/out/number.h"

#define CUT_MARK	"..."

bool kt_trace_has_values(const struct kt_trace *trace)
{
	return trace->probes.names.keys.n;
}

/* A name that is some other column's too, such as arg0, has no column of its own. */
const char *kt_value_name(const struct kt_trace *trace, unsigned int index)
{
	const char *name = index < trace->probes.names.keys.n ?
			   trace->probes.names.keys.at[index].data : NULL;

	for (const struct kt_column *col = kt_columns; name && col < kt_columns + kt_nr_columns; col++) {
		size_t bytes = strlen(col->name);
		const char *rest = name + bytes;

		if (!col->member_name && !strncmp(name, col->name, bytes) &&
		    (col->family ? (u8)(*rest - '0') < col->family && !rest[1] : !*rest))
			return NULL;
	}
	return name;
}

static const struct kt_probe *probe_of(const struct kt_field *field, const struct kt_part *part)
{
	const struct kt_probe *probe;

	probe = part ? kt_probes_find(&field->trace->probes, KT_PART_LAYOUT(part->info)) : NULL;
	return probe && probe->nr_values == part->count ? probe : NULL;
}

static bool is_errno(u64 word)
{
	return word >= (u64)-KT_MAX_ERRNO;
}

static struct kt_cell string_cell(struct kt_field *field, const struct kt_part *part, u64 word)
{
	u64 offset = KT_STRING_OFFSET(word), length = KT_STRING_LENGTH(word);

	if (offset + length > part->size)
		return kt_cell_unknown();
	kt_out_bytes(kt_field_start(field), (const char *)part + offset, length);
	if (KT_STRING_IS_CUT(word))
		kt_out_str(&field->text, CUT_MARK);
	return kt_field_finish(field);
}

static struct kt_cell number_cell(struct kt_field *field, const struct kt_probe *probe,
				  const struct kt_value *value, u64 word, u64 time)
{
	static const struct kt_value_type pointer = { .kind = KT_VALUE_POINTER, .bytes = sizeof(u64) };
	const char *enumerators = probe->strings + value->enumerators;
	bool is_result = value->fetch.from == KT_FROM_RETVAL && !value->fetch.nr_loads;
	char key[KT_NUMBER_ROOM];

	if (*enumerators) {
		int bytes = snprintf(key, sizeof(key), " %llu=", word);
		const char *name = strstr(enumerators, key);

		if (name) {
			kt_out_bytes(kt_field_start(field), name + bytes, strcspn(name + bytes, " "));
			return kt_field_finish(field);
		}
	}
	if (is_result && value->kind == KT_VALUE_RAW)
		word = kt_value_untyped(word);
	if (is_errno(word) && (is_result || value->kind == KT_VALUE_POINTER))
		return kt_field_signed_result(field, (s64)word);
	switch (value->kind) {
	case KT_VALUE_SIGNED:
		return kt_cell_int((s64)word);
	case KT_VALUE_UNSIGNED:
		return kt_cell_uint(word);
	case KT_VALUE_BOOL:
		return kt_cell_bool(word);
	case KT_VALUE_POINTER:
		kt_field_start(field);
		return kt_field_finish_value(field, NULL, &pointer, word, time);
	default:
		return word > ~0U ? kt_cell_hex(word) : kt_cell_uint(word);
	}
}

bool kt_row_value(struct kt_field *field, const struct kt_row *row, u32 n,
		  struct kt_named_value *named)
{
	const struct kt_part *part = row->parts[KT_PART_VALUES];
	const struct kt_probe *probe = probe_of(field, part);
	const struct kt_value *value;

	if (!probe || n >= probe->nr_values)
		return false;
	value = &probe->values[n];
	*named = (struct kt_named_value){
		.name = value->name,
		.is_pending = KT_FETCH_IS_LATE(&value->fetch) && row->event->type != KT_EVENT_RETURN,
	};
	if (!KT_PART_VALID(part->info, n))
		return true;
	named->is_string = value->fetch.string_bytes && !is_errno(part->value[n]);
	if (named->is_string)
		named->cell = string_cell(field, part, part->value[n]);
	else if (value->fetch.string_bytes)
		named->cell = kt_field_signed_result(field, (s64)part->value[n]);
	else
		named->cell = number_cell(field, probe, value, part->value[n], row->event->time);
	return true;
}

KT_GETTER(value)
{
	const struct kt_probe *probe = probe_of(field, row->parts[KT_PART_VALUES]);
	struct kt_named_value value = {};

	for (u32 n = 0; probe && n < probe->nr_values; n++)
		if (!strcmp(probe->values[n].name, field->name))
			kt_row_value(field, row, n, &value);
	return value.cell;
}

static void put_quoted(struct kt_out *out, struct kt_cell text)
{
	kt_out_char(out, '"');
	for (u32 i = 0; i < text.bytes; i++) {
		if (text.text[i] == '"' || text.text[i] == '\\')
			kt_out_char(out, '\\');
		kt_out_char(out, text.text[i]);
	}
	kt_out_char(out, '"');
}

KT_GETTER(values)
{
	struct kt_field each = { .names = field->names, .trace = field->trace };
	struct kt_out *out = kt_field_start(field);
	struct kt_named_value value;

	for (u32 n = 0; kt_row_value(&each, row, n, &value); n++) {
		if (value.is_pending)
			continue;
		kt_out_str(out, kt_out_length(out) ? " " : "");
		kt_out_str(out, value.name);
		kt_out_char(out, '=');
		if (value.cell.kind == KT_CELL_UNKNOWN)
			kt_out_char(out, '?');
		else if (value.is_string)
			put_quoted(out, value.cell);
		else
			kt_out_cell_raw(out, value.cell);
	}
	kt_field_free(&each);
	return kt_out_length(out) ? kt_field_finish(field) : kt_cell_unknown();
}
