// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/number.h"

#include <stdio.h>

const u64 kt_powers_of_10[20] = {
	1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000,
	10000000000, 100000000000, 1000000000000, 10000000000000, 100000000000000,
	1000000000000000, 10000000000000000, 100000000000000000, 1000000000000000000,
	10000000000000000000ULL,
};

char kt_digit_triples[3003];

static __attribute__((constructor)) void fill_digit_triples(void)
{
	char *at = kt_digit_triples;

	for (int value = 0; value < 1000; value++) {
		*at++ = (char)('0' + value / 100);
		*at++ = (char)('0' + value / 10 % 10);
		*at++ = (char)('0' + value % 10);
	}
}

char *kt_put_many_digits(char *at, u64 value, unsigned int count)
{
	const u64 e9 = 1000000000;

	if (count > 18) {
		at = kt_put_digits3(at, value / (e9 * e9), count - 18);
		value %= e9 * e9;
		count = 18;
	}
	return kt_put_digits9(kt_put_digits9(at, value / e9, count - 9), value % e9, 9);
}

char *kt_format_count(char text[KT_NUMBER_ROOM], u64 count)
{
	char digits[KT_NUMBER_ROOM], *at = text;
	const char *end = kt_put_u64(digits, count);

	for (const char *digit = digits; digit < end; digit++) {
		if (digit > digits && (end - digit) % 3 == 0)
			*at++ = ',';
		*at++ = *digit;
	}
	*at = '\0';
	return text;
}

char *kt_format_ns(char text[KT_NUMBER_ROOM], u64 ns)
{
	static const char * const units[] = { "ns", "us", "ms", "s" };
	unsigned int unit = 0;
	double value = ns;
	int decimals;

	for (; value >= 999.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		value /= 1000;
	decimals = unit ? (value < 9.995) + (value < 99.95) : 0;
	snprintf(text, KT_NUMBER_ROOM, "%.*f %s", decimals, value, units[unit]);
	return text;
}

char *kt_format_bytes(char text[KT_NUMBER_ROOM], u64 bytes)
{
	static const char * const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	unsigned int unit = 0;
	double value = bytes;

	for (; value >= 1024 && unit < ARRAY_SIZE(units) - 1; unit++)
		value /= 1024;
	snprintf(text, KT_NUMBER_ROOM, "%.*f %s", !!unit, value, units[unit]);
	return text;
}

bool kt_out_bit_list(struct kt_out *out, const u64 *bits, u32 nr_bits)
{
	bool any = false;

	for (u32 bit = 0, first = 0; bit < nr_bits; bit++) {
		u32 next = bit + 1;

		if (!(bits[bit / 64] >> bit % 64 & 1)) {
			first = next;
		} else if (next == nr_bits || !(bits[next / 64] >> next % 64 & 1)) {
			kt_out_printf(out, "%s%u", any ? "," : "", first);
			if (bit > first)
				kt_out_printf(out, "-%u", bit);
			any = true;
		}
	}
	return any;
}
