/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the contents of a register according to its type. */
#ifndef KT_COLUMNS_VALUE_H
#define KT_COLUMNS_VALUE_H

#include "lib/base/errnos.h"
#include "lib/columns/column.h"

/* For a value of unknown type. An int that holds an errno has the register's upper half cleared. */
static inline s64 kt_value_untyped(u64 raw)
{
	return raw <= ~0U && raw > ~0U - KT_MAX_ERRNO ? (s32)raw : (s64)raw;
}

/* Only the low @type->bytes of a register mean anything. */
static inline u64 kt_value_unsigned(const struct kt_value_type *type, u64 raw)
{
	return raw & ~0ULL >> (64 - 8 * type->bytes);
}

static inline s64 kt_value_signed(const struct kt_value_type *type, u64 raw)
{
	unsigned int spare = 64 - 8 * type->bytes;

	return (s64)(raw << spare) >> spare;
}

/* These add to the text that kt_field_start() began, and give all of it as a cell. */

struct kt_cell kt_field_finish_value(struct kt_field *field, const struct kt_type_set *set,
				     const struct kt_value_type *type, u64 raw, u64 time);
struct kt_cell kt_field_finish_lock(struct kt_field *field, u64 address, u64 time);

/* As "symbol", "symbol+0x10" or, if @symbol is NULL, "0x...". */
void kt_out_address(struct kt_out *out, const struct kt_symbol *symbol, u64 address);
/* As "member" or "member+0x10". */
void kt_out_member(struct kt_out *out, const char *member, u64 offset);
/* A lock, by its symbol or the one that it lies within, or else by its address. */
void kt_out_lock(struct kt_out *out, struct kt_names *names, u64 address, u64 time);

#endif
