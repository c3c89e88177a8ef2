// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/text.h"

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#define LAST_CODE	0x10ffff
#define DIRECTION_MARKS	L"\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

struct kt_char kt_text_first_char(const char *text, size_t bytes)
{
	static __thread locale_t utf8;
	struct kt_char c = { .bytes = 1 };
	locale_t previous;
	wchar_t code;
	size_t taken;

	/* Only for this call: patterns and names are matched faster in the C locale. */
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	taken = mbrtowc(&code, text, bytes, &(mbstate_t){});
	if (taken <= bytes && code <= LAST_CODE)
		c = (struct kt_char){
			.code = code,
			.bytes = taken ?: 1,
			/* A character that is newer than the C library has the width -1. */
			.width = abs(wcwidth(code)),
			.valid = true,
			.printable = !iswcntrl(code) && !wcschr(DIRECTION_MARKS, code),
		};
	uselocale(previous);
	return c;
}
