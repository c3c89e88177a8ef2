/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes nested JSON, and puts the commas in. A key is a name from our own
 * source code, so it is not escaped. Inside an array, or at the top, it is NULL.
 * The functions are inline so that the lengths of keys are known when compiling.
 */
#ifndef KT_OUT_JSON_H
#define KT_OUT_JSON_H

#include "lib/out/cell.h"

/* Set @out and zero the rest. */
struct kt_json {
	struct kt_out *out;
	bool needs_comma;
};

static __always_inline void kt_json_key(struct kt_json *json, const char *key)
{
	if (json->needs_comma)
		kt_out_char(json->out, ',');
	json->needs_comma = false;
	if (key) {
		char *at = kt_out_reserve(json->out, strlen(key) + 3);

		*at = '"';
		json->out->pos = mempcpy(mempcpy(at + 1, key, strlen(key)), "\":", 2);
	}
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
	kt_out_cell_json(json->out, value);
	json->needs_comma = true;
}

#define kt_json_uint(json, key, value)	kt_json_put(json, key, kt_cell_uint(value))
#define kt_json_bool(json, key, value)	kt_json_put(json, key, kt_cell_bool(value))
#define kt_json_text(json, key, text)	kt_json_put(json, key, kt_cell_text(text))

/* Writes a whole array of numbers. */
static inline void kt_json_uints(struct kt_json *json, const u64 *values, size_t count)
{
	kt_json_open(json, NULL, '[');
	for (size_t i = 0; i < count; i++)
		kt_json_uint(json, NULL, values[i]);
	kt_json_close(json, ']');
}

/* Puts the next value, which must follow, on a new line. */
static inline void kt_json_new_line(struct kt_json *json)
{
	kt_json_key(json, NULL);
	kt_out_char(json->out, '\n');
}

#endif
