/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers as text, several times faster than printf(). */
#ifndef KT_OUT_NUMBER_H
#define KT_OUT_NUMBER_H

#include <endian.h>

#include "lib/out/out.h"

/* Each kt_put_*() may overwrite this many bytes, and returns the end of the text that it wrote. */
#define KT_NUMBER_ROOM	48

extern const u64 kt_powers_of_10[20];
/* "000001002" and so on to "999", with room to read four bytes from the last digit. */
extern char kt_digit_triples[3003];

static inline unsigned int kt_count_digits(u64 value)
{
	/* 1233 / 4096 is just below log10(2). */
	unsigned int fewest = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return fewest + ((value | 1) >= kt_powers_of_10[fewest]);
}

/* Writes the last @count digits, 1 to 3, of @value, which is below 1000. */
static inline char *kt_put_digits3(char *at, u32 value, unsigned int count)
{
	memcpy(at, &kt_digit_triples[3 * value + 3 - count], 4);
	return at + count;
}

static __always_inline char *kt_put_digits9(char *at, u32 value, unsigned int count)
{
	if (count <= 3)
		return kt_put_digits3(at, value, count);
	if (count <= 6) {
		at = kt_put_digits3(at, value / 1000, count - 3);
	} else {
		at = kt_put_digits3(at, value / 1000000, count - 6);
		at = kt_put_digits3(at, value / 1000 % 1000, 3);
	}
	return kt_put_digits3(at, value % 1000, 3);
}

char *kt_put_many_digits(char *at, u64 value, unsigned int count);

/* @value, which has at most @count digits, with zeros before it. @count is 1 to 20. */
static __always_inline char *kt_put_digits(char *at, u64 value, unsigned int count)
{
	return count <= 9 ? kt_put_digits9(at, value, count) : kt_put_many_digits(at, value, count);
}

static inline char *kt_put_u64(char *at, u64 value)
{
	return kt_put_digits(at, value, kt_count_digits(value));
}

static inline char *kt_put_s64(char *at, s64 value)
{
	*at = '-';
	return kt_put_u64(at + (value < 0), value < 0 ? -(u64)value : (u64)value);
}

static inline unsigned int kt_count_fixed(u64 value, unsigned int decimals)
{
	unsigned int count = kt_count_digits(value);

	return KT_MAX(count, decimals + 1) + 1;
}

/* @value / 10^@decimals, with 1 to 19 decimals. */
static __always_inline char *kt_put_fixed(char *at, u64 value, unsigned int decimals)
{
	u64 scale = kt_powers_of_10[decimals];

	at = kt_put_digits(at, value / scale, kt_count_fixed(value, decimals) - decimals - 1);
	*at = '.';
	return kt_put_digits(at + 1, value % scale, decimals);
}

static inline unsigned int kt_count_hex(u64 value)
{
	return 2 + (67 - __builtin_clzll(value | 1)) / 4;
}

/* Eight hex digits at once: spread the nibbles over bytes, then add '0' or 'a' - 10 to each. */
static inline void kt_put_hex8(char *at, u32 value)
{
	u64 x = value;

	x = (x | x << 16) & 0x0000ffff0000ffffULL;
	x = (x | x << 8) & 0x00ff00ff00ff00ffULL;
	x = (x | x << 4) & 0x0f0f0f0f0f0f0f0fULL;
	x += 0x3030303030303030ULL +
	     ((x + 0x0606060606060606ULL) >> 4 & 0x0101010101010101ULL) * ('a' - '0' - 10);
	x = htobe64(x);
	memcpy(at, &x, sizeof(x));
}

/* Writes 0x and the digits. */
static inline char *kt_put_hex(char *at, u64 value)
{
	unsigned int count = kt_count_hex(value);

	value <<= 4 * (18 - count);
	at[0] = '0';
	at[1] = 'x';
	kt_put_hex8(at + 2, value >> 32);
	kt_put_hex8(at + 10, value);
	return at + count;
}

static inline void kt_out_u64(struct kt_out *out, u64 value)
{
	out->pos = kt_put_u64(kt_out_reserve(out, KT_NUMBER_ROOM), value);
}

static inline void kt_out_s64(struct kt_out *out, s64 value)
{
	out->pos = kt_put_s64(kt_out_reserve(out, KT_NUMBER_ROOM), value);
}

static __always_inline void kt_out_fixed(struct kt_out *out, u64 value, unsigned int decimals)
{
	out->pos = kt_put_fixed(kt_out_reserve(out, KT_NUMBER_ROOM), value, decimals);
}

static inline void kt_out_hex(struct kt_out *out, u64 value)
{
	out->pos = kt_put_hex(kt_out_reserve(out, KT_NUMBER_ROOM), value);
}

/* For people: "1,234,567", "12.3 ms", "4.0 MiB". The text lasts until the caller's block ends. */
#define kt_human_count(count)	kt_format_count((char[KT_NUMBER_ROOM]) {}, count)
#define kt_human_ns(ns)		kt_format_ns((char[KT_NUMBER_ROOM]) {}, ns)
#define kt_human_bytes(bytes)	kt_format_bytes((char[KT_NUMBER_ROOM]) {}, bytes)

char *kt_format_count(char text[KT_NUMBER_ROOM], u64 count);
char *kt_format_ns(char text[KT_NUMBER_ROOM], u64 ns);
char *kt_format_bytes(char text[KT_NUMBER_ROOM], u64 bytes);

/* Writes the numbers of the bits that are set, as in "0-3,8". Returns whether there were any. */
bool kt_out_bit_list(struct kt_out *out, const u64 *bits, u32 nr_bits);

static inline const char *kt_plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
