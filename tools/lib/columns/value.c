// SPDX-License-Identifier: GPL-2.0-only
#include "lib/columns/value.h"

#include "lib/out/number.h"

void kt_out_member(struct kt_out *out, const char *member, u64 offset)
{
	kt_out_str(out, member);
	if (offset) {
		kt_out_char(out, '+');
		kt_out_hex(out, offset);
	}
}

void kt_out_address(struct kt_out *out, const struct kt_symbol *symbol, u64 address)
{
	if (symbol)
		kt_out_member(out, symbol->name, address - symbol->address);
	else
		kt_out_hex(out, address);
}

void kt_out_lock(struct kt_out *out, struct kt_names *names, u64 address, u64 time)
{
	const struct kt_place *place = kt_names_data(names, address, time);

	kt_out_address(out, place ? place->symbol : NULL, address);
}

struct kt_cell kt_field_finish_lock(struct kt_field *field, u64 address, u64 time)
{
	kt_out_lock(&field->text, field->names, address, time);
	return kt_field_finish(field);
}

/*
 * An address after a variable of unknown size may belong to something nameless, such as a
 * string.
 */
static bool surely_within(const struct kt_place *place)
{
	const struct kt_symbol *symbol = place->symbol;

	return place->address == symbol->address || symbol->bytes || symbol->flags & KT_SYM_TEXT;
}

/* Returns whether the text is sure to need no escaping. */
static bool put_pointer(struct kt_field *field, u64 address, u64 time)
{
	const struct kt_place *place = kt_names_data(field->names, address, time);

	if (place && surely_within(place)) {
		kt_out_address(&field->text, place->symbol, address);
		return place->name.kind == KT_CELL_PLAIN;
	}
	if (address)
		kt_out_hex(&field->text, address);
	else
		kt_out_str(&field->text, "NULL");
	return true;
}

static const char *enumerator(const struct kt_type_set *set, const struct kt_value_type *type,
			      u64 value)
{
	for (u32 i = 0; i < type->nr_enumerators; i++) {
		const struct kt_enumerator *each = &set->enumerators.at[type->first_enumerator + i];

		if (each->value == value)
			return set->strings.at + each->name;
	}
	return NULL;
}

struct kt_cell kt_field_finish_value(struct kt_field *field, const struct kt_type_set *set,
				     const struct kt_value_type *type, u64 raw, u64 time)
{
	u64 value = kt_value_unsigned(type, raw);
	const char *name = enumerator(set, type, value);
	struct kt_out *out = &field->text;
	bool plain = true;

	if (name)
		kt_out_str(out, name);
	else if (type->kind == KT_VALUE_POINTER)
		plain = put_pointer(field, value, time);
	else if (type->kind == KT_VALUE_SIGNED)
		kt_out_s64(out, kt_value_signed(type, raw));
	else if (type->kind == KT_VALUE_BOOL)
		kt_out_str(out, value ? "true" : "false");
	else if (type->kind == KT_VALUE_UNSIGNED && value <= ~0U)
		kt_out_u64(out, value);
	else
		kt_out_hex(out, value);
	return plain ? kt_cell_plain(out->buf, kt_out_length(out)) : kt_field_finish(field);
}
