/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes nested JSON, and puts the commas in. A key is a name from our own
 * source code, so it is not escaped. Inside an array, or at the top, it is NULL.
 * The functions are inline so that the lengths of keys are known when compiling.
 */
#ifndef KT_OUT_JSON_H
#define KT_OUT_JSON_H

#include "lib/out/cell.h"
#include "lib/out/number.h"

/* Set @out and zero the rest. */
struct kt_json {
	struct kt_out *out;
	bool needs_comma;
};

static __always_inline void kt_json_key(struct kt_json *json, const char *key)
{
	size_t bytes = key ? strlen(key) : 0;
	struct kt_out *out = json->out;
	char *at;

	if (!key && !json->needs_comma)
		return;
	at = kt_out_reserve(out, bytes + 4);
	if (json->needs_comma)
		*at++ = ',';
	if (key) {
		*at = '"';
		at = mempcpy(mempcpy(at + 1, key, bytes), "\":", 2);
	}
	out->pos = at;
	json->needs_comma = false;
}

/* Starts an object or an array: @bracket is '{' or '['. */
static __always_inline void kt_json_open(struct kt_json *json, const char *key, char bracket)
{
	kt_json_key(json, key);
	kt_out_char(json->out, bracket);
}

static inline void kt_json_close(struct kt_json *json, char bracket)
{
	kt_out_char(json->out, bracket);
	json->needs_comma = true;
}

static __always_inline void kt_json_put(struct kt_json *json, const char *key, struct kt_cell value)
{
	kt_json_key(json, key);
	/* Where the kind is a constant, these leave only the code that it needs. */
	if (value.kind == KT_CELL_UINT) {
		kt_out_u64(json->out, value.u);
	} else if (value.kind == KT_CELL_FIXED) {
		kt_out_fixed(json->out, value.u, value.decimals);
	} else if (value.kind == KT_CELL_PLAIN) {
		char *at = kt_out_reserve(json->out, value.bytes + 2);

		*at = '"';
		json->out->pos = mempcpy(mempcpy(at + 1, value.text, value.bytes), "\"", 1);
	} else {
		kt_out_cell_json(json->out, value);
	}
	json->needs_comma = true;
}

#define kt_json_uint(json, key, value)	kt_json_put(json, key, kt_cell_uint(value))
#define kt_json_bool(json, key, value)	kt_json_put(json, key, kt_cell_bool(value))
#define kt_json_text(json, key, text)	kt_json_put(json, key, kt_cell_text(text))

static inline void kt_json_uints(struct kt_json *json, const u64 *values, size_t count)
{
	kt_json_open(json, NULL, '[');
	for (size_t i = 0; i < count; i++)
		kt_json_uint(json, NULL, values[i]);
	kt_json_close(json, ']');
}

/* Writes the arguments after @json as an array of numbers. */
#define kt_json_tuple(json, ...) \
	kt_json_uints(json, (u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((u64[]){ __VA_ARGS__ })))

/* Puts the next value, which must follow, on a new line. */
static inline void kt_json_new_line(struct kt_json *json)
{
	kt_json_key(json, NULL);
	kt_out_char(json->out, '\n');
}

#endif
