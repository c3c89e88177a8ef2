// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/text.h"

#include <iconv.h>
#include <wchar.h>

/* What editors and web pages leave in text. No replacement is longer than its original. */
static const struct {
	const char *from, *to;
} replacements[] = {
	{ "\r\r\n", "\n" }, { "\r\n", "\n" }, { "\r", "\n" }, { "\xc2\x85", "\n" },
	{ "\u2028", "\n" }, { "\u2029", "\n" },
	/* Blanks, such as the no-break space, and the Ctrl-Z that ends some DOS files. */
	{ "\v", " " }, { "\f", " " }, { "\x1a", " " }, { "\u00a0", " " }, { "\u2002", " " },
	{ "\u2003", " " }, { "\u2007", " " }, { "\u2009", " " }, { "\u200a", " " },
	{ "\u202f", " " }, { "\u3000", " " },
	/* The byte order mark, and other characters that have no width. */
	{ "\ufeff", "" }, { "\u00ad", "" }, { "\u200b", "" }, { "\u200c", "" }, { "\u200d", "" },
	{ "\u200e", "" }, { "\u200f", "" }, { "\u2060", "" },
	/* Typographic quotes, dashes and bullets. */
	{ "\u2018", "'" }, { "\u2019", "'" }, { "\u201c", "\"" }, { "\u201d", "\"" },
	{ "\u201e", "\"" }, { "\u2013", "-" }, { "\u2014", "-" }, { "\u2022", "-" },
};

/* How many bytes at the start of @data are UTF-8 with no NUL. */
static size_t valid_bytes(const char *data, size_t bytes)
{
	iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
	size_t left = strnlen(data, bytes), room = left * sizeof(wchar_t);
	char *in = (char *)data, *wide = kt_alloc(room), *out = wide;

	iconv(converter, &in, &left, &out, &room);
	iconv_close(converter);
	free(wide);
	return in - data;
}

static int refuse_encoding(const char *name, const char *data, size_t valid)
{
	size_t line = 1;

	if (!name)
		return kt_fail(EILSEQ, "the argument is not UTF-8 text");
	for (size_t i = 0; i < valid; i++)
		line += data[i] == '\n';
	return kt_fail(EILSEQ, "%s is not UTF-8 text (line %zu); %s: %s '%s'", name, line,
		       "if it is a function list, convert it from its encoding, as in",
		       "iconv -f UTF-16 -t UTF-8", strcmp(name, KT_LIST_STDIN) ? name : "-");
}

/* The length of the colour code at @at, such as grep and dmesg write, or 0. */
static size_t colour_bytes(const char *at)
{
	size_t bytes;

	if (at[0] != '\033' || at[1] != '[')
		return 0;
	bytes = 2 + strspn(at + 2, "0123456789;");
	return at[bytes] == 'm' || at[bytes] == 'K' ? bytes + 1 : 0;
}

/* Moves the byte at *@in, or the replacement for what starts there, to *@out. */
static void move_special(const char **in, char **out)
{
	size_t bytes = colour_bytes(*in);

	for (size_t i = 0; !bytes && i < ARRAY_SIZE(replacements); i++) {
		const char *from = replacements[i].from;

		if (**in == *from && !strncmp(*in, from, strlen(from))) {
			*out = mempcpy(*out, replacements[i].to, strlen(replacements[i].to));
			bytes = strlen(from);
		}
	}
	if (bytes)
		*in += bytes;
	else
		*(*out)++ = *(*in)++;
}

int kt_list_text(const char *name, const char *data, size_t bytes, char **text)
{
	size_t valid = valid_bytes(data, bytes);
	char *out;

	if (valid < bytes)
		return refuse_encoding(name, data, valid);
	out = memcpy(kt_zalloc(bytes + 1, 1), data, bytes);
	*text = out;
	for (const char *in = out; *in;) {
		if (((u8)*in >= ' ' && (u8)*in < 0xc0) || *in == '\n' || *in == '\t')
			*out++ = *in++;
		else
			move_special(&in, &out);
	}
	*out = '\0';
	return 0;
}
