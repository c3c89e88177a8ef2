// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/duration.h"

#define DIGITS	"0123456789"

static u64 unit_ns(const char *name)
{
	static const struct {
		const char *name;
		u64 ns;
	} units[] = {
		{ "ns", 1 }, { "us", 1000 }, { "µs", 1000 }, { "ms", 1000000 },
		{ "", NSEC_PER_SEC }, { "s", NSEC_PER_SEC }, { "m", 60 * NSEC_PER_SEC },
		{ "min", 60 * NSEC_PER_SEC }, { "h", 3600 * NSEC_PER_SEC },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(name, units[i].name))
			return units[i].ns;
	return 0;
}

/* This works in integers, so that a time copied from the AbsSec column is not rounded. */
int kt_parse_duration(const char *text, u64 *ns)
{
	size_t whole = strspn(text, DIGITS);
	const char *fraction = text + whole + (text[whole] == '.');
	size_t decimals = strspn(fraction, DIGITS);
	u64 unit = unit_ns(fraction + decimals), value = 0, part = 0;
	bool overflow = false;

	if (!unit || !(whole + decimals))
		return kt_fail(EINVAL, "'%s' is not a time, such as 1.5s, 20ms, 30us or 400ns",
			       text);
	for (size_t i = 0; i < whole; i++) {
		overflow |= __builtin_mul_overflow(value, 10, &value);
		overflow |= __builtin_add_overflow(value, (text[i] - '0') * unit, &value);
	}
	while (decimals--)
		part = (part + (fraction[decimals] - '0') * unit) / 10;
	if (overflow || __builtin_add_overflow(value, part, ns))
		return kt_fail(ERANGE, "the time '%s' is too large", text);
	return 0;
}
