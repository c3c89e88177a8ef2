// SPDX-License-Identifier: GPL-2.0-only
#include "lib/out/escape.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/base/text.h"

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

/* Copies printable ASCII up to the first other byte, or one in @stop, and returns how much. */
static inline size_t copy_ascii(struct kt_out *out, const char *text, size_t bytes,
				const char stop[3])
{
	size_t n = 0;

	while (n < bytes && text[n] >= ' ' && text[n] <= '~' && text[n] != stop[0] &&
	       text[n] != stop[1] && text[n] != stop[2])
		n++;
	kt_out_bytes(out, text, n);
	return n;
}

/* @special may be a space or a semicolon, which is escaped, or a quote, which is doubled. */
static size_t put_visible(struct kt_out *out, const char *text, size_t bytes, char special)
{
	const char stop[3] = { special };
	size_t at = 0, others = 0, width = 0;

	while ((at += copy_ascii(out, text + at, bytes - at, stop)) < bytes) {
		struct kt_char c = kt_text_first_char(text + at, bytes - at);

		if (c.printable && c.code != ' ' && c.code != ';') {
			kt_out_repeat(out, '"', c.code == '"');
			kt_out_bytes(out, text + at, c.bytes);
			width += c.width;
		} else {
			for (size_t i = 0; i < c.bytes; i++)
				kt_out_printf(out, "\\x%02x", (u8)text[at + i]);
			width += 4 * c.bytes;
		}
		at += c.bytes;
		others += c.bytes;
	}
	/* Each byte that copy_ascii() took is one column wide. */
	return width + bytes - others;
}

size_t kt_out_text(struct kt_out *out, const char *text, size_t bytes)
{
	return put_visible(out, text, bytes, '\0');
}

size_t kt_out_word(struct kt_out *out, const char *text, size_t bytes)
{
	return bytes ? put_visible(out, text, bytes, ' ') : kt_out_text(out, "\"\"", 2);
}

void kt_out_folded(struct kt_out *out, const char *text, size_t bytes)
{
	put_visible(out, text, bytes, ';');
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
	size_t at = 0;

	kt_out_char(out, '"');
	while ((at += copy_ascii(out, text + at, bytes - at, "\"\\<")) < bytes) {
		struct kt_char c = kt_text_first_char(text + at, bytes - at);

		if (!c.valid) {
			kt_out_printf(out, "\\\\x%02x", (u8)text[at]);
		} else if (!c.printable || c.code == '<') {
			kt_out_printf(out, "\\u%04x", c.code);
		} else {
			kt_out_repeat(out, '\\', c.code == '"' || c.code == '\\');
			kt_out_bytes(out, text + at, c.bytes);
		}
		at += c.bytes;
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
