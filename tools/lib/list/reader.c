// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/reader.h"

#include <ctype.h>

char *kt_list_keep(struct kt_list *list, char *string)
{
	*kt_vec_push(&list->strings) = string;
	return string;
}

static char *copy(struct kt_reader *reader, const char *start, size_t bytes)
{
	return memcpy(kt_list_keep(reader->list, kt_zalloc(bytes + 1, 1)), start, bytes);
}

struct kt_entry *kt_reader_add_line(struct kt_reader *reader)
{
	struct kt_entry *entry = kt_vec_push(&reader->list->entries);

	entry->kind = KT_ENTRY_TEXT;
	entry->source = reader->source;
	entry->line = reader->source ? reader->line : 0;
	entry->line_text = reader->current;
	entry->text = reader->current;
	return entry;
}

struct kt_entry *kt_reader_add(struct kt_reader *reader, const char *start, const char *end)
{
	struct kt_entry *entry = kt_reader_add_line(reader);
	size_t bytes = end - start;
	/* One copy of the word is kept for messages, and the other is cut up. */
	char *text = kt_list_keep(reader->list, kt_zalloc(2, bytes + 1));

	entry->kind = KT_ENTRY_NAME;
	entry->text = memcpy(text, start, bytes);
	kt_entry_parse(entry, memcpy(text + bytes + 1, start, bytes));
	return entry;
}

const char *kt_reader_take_module(struct kt_reader *reader, struct kt_entry *entry, const char *at)
{
	const char *open = kt_skip_blanks(at), *name_end, *close;

	if (*open != '[' || entry->module)
		return at;
	name_end = open + 1 + strcspn(open + 1, " []");
	close = *name_end == ' ' ? name_end + 1 + strspn(name_end + 1, KT_HEX_DIGITS) : name_end;
	if (*close != ']' || !strchr(KT_SEPARATORS KT_QUOTES "()", close[1]) ||
	    !kt_has_letter(open, name_end))
		return at;
	/* BCC writes [kernel] after every frame, whichever module it is in. */
	if (strncmp(open, "[kernel]", strlen("[kernel]")))
		kt_entry_set_module(entry, copy(reader, open + 1, name_end - open - 1));
	else
		kt_reader_mark_pasted(reader, entry);
	return close + 1;
}

void kt_reader_mark_pasted(struct kt_reader *reader, struct kt_entry *entry)
{
	const char *cold = entry->kind == KT_ENTRY_NAME ? strstr(entry->name, ".cold") : NULL;

	entry->pasted = true;
	if (entry->kind == KT_ENTRY_GLOB)
		kt_entry_set_invalid(entry, "a glob counts only on a line of entries");
	if (entry->kind == KT_ENTRY_ADDRESS)
		entry->address += entry->offset;
	entry->offset = 0;
	/* A frame in a cold part belongs to the function that the part was split from. */
	if (cold)
		entry->name = copy(reader, entry->name, cold - entry->name);
	/* PowerPC puts a dot before the name. */
	if (entry->kind == KT_ENTRY_NAME && *entry->name == '.')
		entry->name++;
}

bool kt_has_letter(const char *start, const char *end)
{
	while (start < end && !isalpha((u8)*start))
		start++;
	return start < end;
}

bool kt_is_number(const char *start, const char *end)
{
	if (start < end && (*start == '+' || *start == '-'))
		start++;
	if (start >= end || !isdigit((u8)*start) || !strncasecmp(start, "0x", 2))
		return false;
	/* Globs and the names of modules may start with a digit too, as in 9p:v9fs_*. */
	for (const char *c = start; c < end; c++)
		if (*c == '*' || *c == '?' || *c == '_')
			return false;
	return !memchr(start, ':', end - start) || !kt_has_letter(start, end);
}
