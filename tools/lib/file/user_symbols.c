// SPDX-License-Identifier: GPL-2.0-only
/* The chunks that name the frames of user stacks. */
#include "lib/file/meta.h"
#include "lib/out/out.h"

#define SLICE_BYTES	(1 << 20)
/* What malloc() takes for two short strings. */
#define STRING_OVERHEAD	64

size_t kt_meta_put_user_symbols(struct kt_out *out, const struct kt_trace *trace, size_t first)
{
	struct kt_out text = {};
	u64 number = first;

	kt_put_struct(out, &number);
	while (number < trace->user_symbols.n && kt_out_length(&text) < SLICE_BYTES) {
		const struct kt_user_symbol *symbol = &trace->user_symbols.at[number++];

		kt_out_bytes(&text, symbol->object, strlen(symbol->object) + 1);
		kt_out_bytes(&text, symbol->name, strlen(symbol->name) + 1);
	}
	kt_put_bytes(out, text.buf, kt_out_length(&text));
	kt_out_close(&text);
	return number - first;
}

void kt_meta_get_user_symbols(struct kt_fields_in *in, struct kt_meta_reader *reader)
{
	typeof(reader->trace->user_symbols) *known = &reader->trace->user_symbols;
	size_t bytes, strings = 0;
	const char *at;
	u64 number;

	kt_get_struct(in, &number);
	at = kt_get_bytes(in, &bytes);
	for (size_t i = 0; i < bytes; i++)
		strings += !at[i];
	/* After a lost chunk, the numbers in records would lead to the wrong names. */
	in->bad |= strings % 2 || (bytes && at[bytes - 1]) || number > known->n;

	for (; strings && !in->bad; strings -= 2, number++) {
		const char *object = at, *name = object + strlen(object) + 1;

		at = name + strlen(name) + 1;
		if (number < known->n || !kt_meta_keep(in, reader, at - object + STRING_OVERHEAD))
			continue;
		*kt_vec_push(known) = (struct kt_user_symbol){ kt_strdup(object), kt_strdup(name) };
	}
}
