// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/escape.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/out/number.h"

#define INVALID	((u32)-1)

/* The character at @text, which takes *@len bytes; INVALID takes one. */
static u32 decode_utf8(const char *text, const char *end, size_t *len)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	u32 c = (u8)text[0];
	size_t need = c >= 0xf0 ? 4 : c >= 0xe0 ? 3 : 2;

	*len = 1;
	if (c < 0x80)
		return c;
	if (c < 0xc0 || c > 0xf4 || need > (size_t)(end - text))
		return INVALID;
	c &= 0x7f >> need;
	for (size_t i = 1; i < need; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return INVALID;
		c = c << 6 | (text[i] & 0x3f);
	}
	if (c < least[need] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
		return INVALID;
	*len = need;
	return c;
}

/* C0 and C1 controls, line separators, and the marks that change the direction of text. */
static bool is_control(u32 c)
{
	return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Close enough to line columns up, whatever the locale: accents, East Asian scripts, emoji. */
static unsigned int width_of(u32 c)
{
	if (c < 0x1100)
		return c < 0x300 || c > 0x36f;
	return 1 + (c <= 0x115f || (c >= 0x2e80 && c <= 0xd7a3) || (c >= 0xf900 && c <= 0xfaff) ||
		    (c >= 0xff00 && c <= 0xff60) || (c >= 0x1f300 && c <= 0x3fffd));
}

static bool starts_formula(char c)
{
	return c == '=' || c == '+' || c == '-' || c == '@';
}

bool kt_text_is_plain(const char *text, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++) {
		u8 c = text[i];

		if (c <= ' ' || c > '~' || c == '"' || c == ',' || c == ';' || c == '\\' ||
		    c == '<')
			return false;
	}
	return bytes && !starts_formula(text[0]);
}

static void put_escape(struct kt_out *out, const char *prefix, u32 value, size_t digits)
{
	char hex[8];

	kt_put_hex8(hex, value);
	kt_out_str(out, prefix);
	kt_out_bytes(out, hex + sizeof(hex) - digits, digits);
}

/* A space as @special is escaped, and a quote is doubled. */
static size_t put_visible(struct kt_out *out, const char *text, size_t bytes, char special)
{
	const char *end = text + bytes;
	size_t width = 0, len;

	for (; text < end; text += len) {
		u32 c = decode_utf8(text, end, &len);

		if (c == INVALID || is_control(c) || (c == ' ' && special == ' ')) {
			for (size_t i = 0; i < len; i++)
				put_escape(out, "\\x", (u8)text[i], 2);
			width += 4 * len;
			continue;
		}
		if (c == '"' && special == '"')
			kt_out_char(out, '"');
		kt_out_bytes(out, text, len);
		width += width_of(c);
	}
	return width;
}

size_t kt_out_text(struct kt_out *out, const char *text, size_t bytes)
{
	return put_visible(out, text, bytes, '\0');
}

size_t kt_out_word(struct kt_out *out, const char *text, size_t bytes)
{
	return bytes ? put_visible(out, text, bytes, ' ') : kt_out_text(out, "\"\"", 2);
}

void kt_out_csv(struct kt_out *out, const char *text, size_t bytes)
{
	size_t first = 0;

	if (kt_text_is_plain(text, bytes)) {
		kt_out_bytes(out, text, bytes);
		return;
	}
	/* Some spreadsheets trim a field before they look at it. */
	while (first < bytes && text[first] == ' ')
		first++;
	kt_out_char(out, '"');
	if (first < bytes && starts_formula(text[first]))
		kt_out_char(out, '\'');
	put_visible(out, text, bytes, '"');
	kt_out_char(out, '"');
}

void kt_out_json(struct kt_out *out, const char *text, size_t bytes)
{
	const char *end = text + bytes;
	size_t len;

	kt_out_char(out, '"');
	for (; text < end; text += len) {
		u32 c = decode_utf8(text, end, &len);

		if (c == INVALID) {
			put_escape(out, "\\\\x", (u8)*text, 2);
		} else if (is_control(c) || c == '<') {
			put_escape(out, "\\u", c, 4);
		} else {
			if (c == '"' || c == '\\')
				kt_out_char(out, '\\');
			kt_out_bytes(out, text, len);
		}
	}
	kt_out_char(out, '"');
}

void kt_out_textf(struct kt_out *out, const char *fmt, ...)
{
	bool ends_line = *fmt && fmt[strlen(fmt) - 1] == '\n';
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	if (len < 0) {
		out->error = -ENOMEM;
		return;
	}
	kt_out_text(out, text, len - ends_line);
	if (ends_line)
		kt_out_char(out, '\n');
	free(text);
}
