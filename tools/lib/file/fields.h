/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of metadata chunks: byte strings and arrays, each preceded by its size. */
#ifndef KT_FILE_FIELDS_H
#define KT_FILE_FIELDS_H

#include "lib/out/out.h"

/* For structs and strings alike. */
void kt_put_bytes(struct kt_out *out, const void *data, size_t bytes);
/* @size is a multiple of 8. */
void kt_put_array(struct kt_out *out, const void *array, size_t count, size_t size);

#define kt_put_struct(out, ptr)	kt_put_bytes(out, ptr, sizeof(*(ptr)))
#define kt_put_vec(out, v)	kt_put_array(out, (v)->at, (v)->n, sizeof(*(v)->at))

/* Untrusted input. After a fault ->bad stays set, and every field reads as empty. */
struct kt_fields_in {
	const u8 *at;
	size_t left;
	bool bad;
};

/* Points into the input. */
const void *kt_get_bytes(struct kt_fields_in *in, size_t *bytes);
/* Drops the end of a larger struct, and fills up a smaller one with zeros. */
void kt_get_sized(struct kt_fields_in *in, void *to, size_t size);
/* Does the same for each element of an array of at most @limit. The caller frees the result. */
void *kt_get_array(struct kt_fields_in *in, size_t *count, size_t size, size_t limit);

#define kt_get_struct(in, ptr)	kt_get_sized(in, ptr, sizeof(*(ptr)))
/* Into an empty KT_VEC. */
#define kt_get_vec(in, v, limit) \
	((v)->at = kt_get_array(in, &(v)->n, sizeof(*(v)->at), limit), (v)->cap = (v)->n)

#endif
