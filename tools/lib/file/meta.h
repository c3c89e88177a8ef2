/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of metadata chunk. A new kind is a chunk type, two functions and a row in meta.c. */
#ifndef KT_FILE_META_H
#define KT_FILE_META_H

#include "lib/base/map.h"
#include "lib/file/fields.h"
#include "lib/file/format.h"
#include "lib/trace/trace.h"

/* Zero all but ->trace to start. */
struct kt_meta_reader {
	struct kt_trace *trace;
	struct kt_map images;	/* from kt_file_image.index to a place in the symtab */
	size_t kept_bytes;
	bool has_setup;
};

struct kt_meta_kind {
	enum kt_chunk_type type;
	/*
	 * A kind is either a list that only grows, or a state that is saved whole
	 * whenever it differs. A list's length lies at @count_offset in struct kt_trace,
	 * and its @put saves elements from @first on, and returns how many. For a state
	 * both numbers are 0.
	 */
	size_t count_offset;
	size_t (*put)(struct kt_out *out, const struct kt_trace *trace, size_t first);
	/*
	 * A chunk may come more than once. If it is malformed, this sets in->bad and
	 * changes nothing.
	 */
	void (*get)(struct kt_fields_in *in, struct kt_meta_reader *reader);
};

/* In the order of writing, and ended by a row of zeros. */
extern const struct kt_meta_kind kt_meta_kinds[];
/* NULL if @type is not one of them. */
const struct kt_meta_kind *kt_meta_kind(u16 type);

/* Adds @bytes to the memory that lists use. Past the limit, it sets in->bad and returns false. */
bool kt_meta_keep(struct kt_fields_in *in, struct kt_meta_reader *reader, size_t bytes);

/* images.c */
size_t kt_meta_put_image(struct kt_out *out, const struct kt_trace *trace, size_t first);
void kt_meta_get_image(struct kt_fields_in *in, struct kt_meta_reader *reader);
size_t kt_meta_put_image_states(struct kt_out *out, const struct kt_trace *trace, size_t first);
void kt_meta_get_image_states(struct kt_fields_in *in, struct kt_meta_reader *reader);

/* prototypes.c */
size_t kt_meta_put_types(struct kt_out *out, const struct kt_trace *trace, size_t first);
void kt_meta_get_types(struct kt_fields_in *in, struct kt_meta_reader *reader);

/* user_symbols.c */
size_t kt_meta_put_user_symbols(struct kt_out *out, const struct kt_trace *trace, size_t first);
void kt_meta_get_user_symbols(struct kt_fields_in *in, struct kt_meta_reader *reader);

#endif
