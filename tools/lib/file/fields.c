// SPDX-License-Identifier: GPL-2.0-only
/*
 * An array is saved as the word-by-word differences between neighbouring elements. The
 * first bytes of all elements come first, then all second bytes, and so on. Sorted
 * addresses and unused counters then become long runs, which compress well.
 */
#include "lib/file/fields.h"

static void put_u32(struct kt_out *out, u32 value)
{
	kt_out_bytes(out, &value, sizeof(value));
}

void kt_put_bytes(struct kt_out *out, const void *data, size_t bytes)
{
	put_u32(out, bytes);
	kt_out_bytes(out, data, bytes);
}

void kt_put_array(struct kt_out *out, const void *array, size_t count, size_t size)
{
	u8 *planes;

	put_u32(out, count);
	put_u32(out, size);
	planes = (u8 *)kt_out_reserve(out, count * size);
	out->pos += count * size;
	for (size_t offset = 0; offset < size; offset += sizeof(u64)) {
		u64 word, prev = 0;

		for (size_t i = 0; i < count; i++, prev = word) {
			memcpy(&word, array + i * size + offset, sizeof(word));
			for (size_t byte = 0; byte < sizeof(word); byte++)
				planes[(offset + byte) * count + i] = (word - prev) >> 8 * byte;
		}
	}
}

static const u8 *take(struct kt_fields_in *in, u64 bytes)
{
	in->bad |= bytes > in->left;
	if (in->bad)
		return NULL;
	in->at += bytes;
	in->left -= bytes;
	return in->at - bytes;
}

static u32 get_u32(struct kt_fields_in *in)
{
	const u8 *at = take(in, sizeof(u32));
	u32 value = 0;

	if (at)
		memcpy(&value, at, sizeof(value));
	return value;
}

const void *kt_get_bytes(struct kt_fields_in *in, size_t *bytes)
{
	u32 size = get_u32(in);
	const void *data = take(in, size);

	*bytes = data ? size : 0;
	return data ?: "";
}

void kt_get_sized(struct kt_fields_in *in, void *to, size_t size)
{
	size_t bytes;
	const void *data = kt_get_bytes(in, &bytes);

	memset(to, 0, size);
	memcpy(to, data, KT_MIN(bytes, size));
}

void *kt_get_array(struct kt_fields_in *in, size_t *count, size_t size, size_t limit)
{
	size_t n = get_u32(in), saved_size = get_u32(in);
	const u8 *planes;
	void *array;

	in->bad |= n > limit || !saved_size || saved_size % sizeof(u64);
	planes = take(in, (u64)n * saved_size);
	*count = planes ? n : 0;
	array = kt_zalloc(*count, size);
	for (size_t offset = 0; planes && offset < KT_MIN(size, saved_size); offset += 8) {
		u64 word = 0;

		for (size_t i = 0; i < n; i++) {
#pragma GCC unroll 8
			for (size_t byte = 0; byte < sizeof(word); byte++)
				word += (u64)planes[(offset + byte) * n + i] << 8 * byte;
			memcpy(array + i * size + offset, &word, sizeof(word));
		}
	}
	return array;
}
