// SPDX-License-Identifier: GPL-2.0-only
/* From a list as editors, browsers and Windows save it to plain text. */
#include "lib/list/list.h"

#define NOT_ASCII	0xfffd

enum encoding { UTF8, UTF16_LE, UTF16_BE };

static enum encoding detect(const u8 *data, size_t bytes)
{
	if (bytes < 2)
		return UTF8;
	if ((data[0] == 0xff && data[1] == 0xfe) || (data[0] && !data[1]))
		return UTF16_LE;
	if ((data[0] == 0xfe && data[1] == 0xff) || (!data[0] && data[1]))
		return UTF16_BE;
	return UTF8;
}

/* Only as far as the characters below need. A stray byte is taken for Latin-1. */
static u32 next_utf8(const u8 **at, const u8 *end)
{
	const u8 *c = *at;
	size_t left = end - c;

	if (c[0] >= 0xc2 && c[0] < 0xe0 && left > 1 && c[1] >> 6 == 2) {
		*at += 2;
		return (c[0] & 0x1f) << 6 | (c[1] & 0x3f);
	}
	if (c[0] >> 4 == 0xe && left > 2 && c[1] >> 6 == 2 && c[2] >> 6 == 2) {
		*at += 3;
		return KT_MAX((c[0] & 0xf) << 12 | (c[1] & 0x3f) << 6 | (c[2] & 0x3f), 0x800);
	}
	*at += 1;
	return c[0];
}

static u32 next_char(enum encoding encoding, const u8 **at, const u8 *end)
{
	const u8 *c = *at;

	if (encoding == UTF8)
		return next_utf8(at, end);
	if (end - c < 2) {
		/* Half a character, as a shell's >> or a final new line leaves it. */
		*at = end;
		return c[0] ?: ' ';
	}
	*at += 2;
	return encoding == UTF16_LE ? c[0] | c[1] << 8 : c[0] << 8 | c[1];
}

/* The ASCII character that stands for @c, 0 if none does, or NOT_ASCII. */
static u32 simplify(u32 c)
{
	switch (c) {
	case '\r': case 0x85: case 0x2028: case 0x2029:
		return '\n';
	case '\t': case '\v': case '\f': case 0x1a:
	case 0xa0: case 0x2000 ... 0x200a: case 0x202f: case 0x3000:
		return ' ';
	case 0xad: case 0x200b ... 0x200f: case 0x2060: case 0xfeff:
		return 0;
	case 0x2018 ... 0x201f:
		return '"';
	default:
		return c == '\n' || (c >= ' ' && c < 0x7f) ? c : NOT_ASCII;
	}
}

/* Steps over the rest of a colour code, such as grep and dmesg write. */
static void skip_colour(const u8 **at, const u8 *end)
{
	const u8 *c = *at;

	if (c == end || *c++ != '[')
		return;
	while (c < end && ((*c >= '0' && *c <= '9') || *c == ';'))
		c++;
	if (c < end && (*c == 'm' || *c == 'K'))
		*at = c + 1;
}

/* Eight bytes at once: one outside 0x20 to 0x7e sets a top bit. */
static bool all_printable(const u8 *at)
{
	const u64 ones = 0x0101010101010101;
	u64 word;

	memcpy(&word, at, sizeof(word));
	return !((word | (word + ones) | (word - ones * ' ')) & ones * 0x80);
}

int kt_list_decode(const char *source, const void *data, size_t bytes, char **text)
{
	const u8 *at = data, *end = at + bytes;
	enum encoding encoding = detect(at, bytes);
	/* Room for what is not ASCII to become three bytes of UTF-8. */
	char *start = kt_alloc(3 * bytes + 1), *out = start;
	u32 c = 0;

	while (at < end) {
		u32 previous = c;

		if (encoding == UTF8 && end - at >= 8 && all_printable(at)) {
			out = mempcpy(out, at, 8);
			at += 8;
			c = ' ';
			continue;
		}
		if (encoding == UTF8 &&
		    ((*at >= ' ' && *at < 0x7f) || (*at == '\n' && c != '\r'))) {
			c = *at++;
			*out++ = c;
			continue;
		}
		c = next_char(encoding, &at, end);
		if (!c) {
			free(start);
			return kt_fail(EILSEQ, "%s is not a function list: %s", source,
				       "it has NUL bytes, and is not UTF-8 or UTF-16 text");
		}
		if (c == '\033' && encoding == UTF8)
			skip_colour(&at, end);
		else if (simplify(c) == NOT_ASCII)
			out = stpcpy(out, "\ufffd");
		else if (simplify(c) && !(c == '\n' && previous == '\r') &&
			 !(c == '\r' && previous == '\r' && at < end && *at == '\n'))
			*out++ = simplify(c);
	}
	*out = '\0';
	*text = kt_realloc(start, out - start + 1, 1);
	return 0;
}
