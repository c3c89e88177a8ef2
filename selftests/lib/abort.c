// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "abort.h"

void test_abort(const char *fmt, ...)
{
	va_list args;

	fputs("# ", stderr);
	va_start(args, fmt);
	vfprintf(stderr, fmt, args);
	va_end(args);
	fputc('\n', stderr);
	abort();
}

u64 test_number(const char *what, const char *text)
{
	bool negative = *text == '-';
	u64 value;

	if (!kt_parse_u64(text + negative, &value))
		test_abort("%s is '%s', not a number", what, text);
	return negative ? -value : value;
}
