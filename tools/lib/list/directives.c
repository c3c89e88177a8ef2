// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/directives.h"

#include <ctype.h>

#define BLANKS	" \t"

/* trace-cmd also takes SYSTEM/NAME, which is how tracefs has it. */
static struct kt_entry *add_entry(struct kt_reader *reader, const char *start, size_t bytes)
{
	char *word = kt_list_keep(reader->list, kt_format("%.*s", (int)bytes, start));
	char *slash = strchr(word, ':') ? NULL : strchr(word, '/');
	struct kt_entry *entry;

	if (slash)
		*slash = ':';
	entry = kt_reader_add(reader, word, word + bytes);
	entry->flags |= slash ? KT_POINTF_EVENT : 0;
	return entry;
}

static bool add_events(struct kt_reader *reader, const char *text)
{
	size_t before = reader->list->entries.n;

	while (*(text += strspn(text, KT_SEPARATORS BLANKS))) {
		size_t bytes = strcspn(text, KT_SEPARATORS BLANKS);

		add_entry(reader, text, bytes)->flags |= KT_POINTF_EVENT;
		text += bytes;
	}
	return reader->list->entries.n > before;
}

static bool add_probe(struct kt_reader *reader, const char *text)
{
	const char *function = kt_skip_blanks(text);
	struct kt_entry *entry;

	if (!*function)
		return false;
	entry = add_entry(reader, function, strcspn(function, BLANKS));
	entry->probe = kt_list_keep(reader->list, kt_strdup(text));
	if (entry->exclude || entry->offset)
		kt_entry_set_invalid(entry, "a probe goes on a function's start or a tracepoint");
	return true;
}

/* Gives a copy of @text up to any comment that is not within quotes. */
static char *without_comment(const char *text)
{
	const char *at = text;
	char quote = '\0';

	for (; *at && (quote || (*at != '#' && strncmp(at, "//", 2))); at++) {
		if (quote && *at == '\\' && at[1])
			at++;
		else if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
	}
	while (at > text && isblank((u8)at[-1]))
		at--;
	return kt_format("%.*s", (int)(at - text), text);
}

bool kt_directive_read(struct kt_reader *reader)
{
	const char *start = kt_skip_blanks(reader->current);
	size_t bytes = strcspn(start, BLANKS);
	bool is_probe = !strncmp(start, "%probe", bytes);
	char *text;

	if (bytes != strlen("%probe") || (!is_probe && strncmp(start, "%event", bytes)))
		return false;
	text = without_comment(kt_skip_blanks(start + bytes));
	if (!(is_probe ? add_probe(reader, text) : add_events(reader, text)))
		kt_entry_set_invalid(kt_reader_add_line(reader), "a name must follow it");
	free(text);
	return true;
}

int kt_list_add_events(struct kt_list *list, const char *text)
{
	struct kt_reader reader = { .list = list, .current = text };

	return add_events(&reader, text) ? 0 : kt_fail(EINVAL, "'%s' names no tracepoint", text);
}

int kt_list_add_probe(struct kt_list *list, const char *text)
{
	struct kt_reader reader = { .list = list, .current = text };

	if (strchr(text, '\n'))
		return kt_fail(EINVAL, "a probe is one line");
	return add_probe(&reader, text) ? 0 : kt_fail(EINVAL, "'%s' names no function", text);
}
