// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/words.h"

#include <ctype.h>

#define NEEDS_LETTER	"a glob needs a letter; for everything, put * alone on a line"

/* What a line holds besides its entries. */
struct word_counts {
	size_t numbers;
	size_t labels;		/* Words that end in a colon. */
	size_t frames;		/* Entries of the form name+0xOFFSET/0xSIZE. */
	size_t plain;		/* Other entries without an underscore, such as a log's prefix. */
};

static bool is_word(const char *start, const char *end, const char *word)
{
	return strlen(word) == (size_t)(end - start) && !memcmp(start, word, end - start);
}

/* Without this test, the "*buf" of "char *buf;" would be a glob. */
static bool starts_as_c(const char *text)
{
	static const char * const keywords[] = {
		"bool", "case", "char", "const", "enum", "extern", "goto", "int", "long", "return",
		"s32", "s64", "static", "struct", "u16", "u32", "u64", "u8", "union", "unsigned",
		"void",
	};
	const char *end = kt_name_end(text), *name;

	if (*end != ' ' || !*kt_skip_blanks(end))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (is_word(text, end, keywords[i]))
			return true;
	/* This is a declaration of the form "type name;". */
	name = end + strspn(end, " *");
	if (end > text && kt_name_end(name) > name && *kt_name_end(name) == ';')
		return true;
	return end - text > 2 && is_word(end - 2, end, "_t") && strpbrk(end, "*;,");
}

/* Steps over the "*", "-", "+", "1." or "1)" that starts an item of a list. */
static const char *skip_bullet(const struct kt_reader *reader, const char *text)
{
	size_t digits = strspn(text, KT_DIGITS);
	const char *item;

	if (!text[digits] || !strchr(digits ? ".)" : "*-+", text[digits]) ||
	    text[digits + 1] != ' ')
		return text;
	item = kt_skip_blanks(text + digits + 1);
	if (!*item || (*text == '*' && *item == '!'))
		return text;
	/* In an argument, the star of "* foo+8" is a glob, as it adds to what the rest gives. */
	if (*text == '*' && !reader->source && strpbrk(item, "!+") && !strstr(item, "/0x"))
		return text;
	return item;
}

/* Whether a word that is no valid entry is still near enough to have been meant as one. */
static bool is_mistyped(const char *word)
{
	if (!kt_has_letter(word, word + strlen(word)))
		return *word == '!' || *word == '0';
	return (kt_name_chars[(u8)*word] || strchr("!*:[", *word)) &&
	       !strpbrk(word, strchr(word, '%') ? "){}<>|/\\" : "){}<>|/\\=");
}

static bool has_letter(const char *text)
{
	return text && kt_has_letter(text, text + strlen(text));
}

/* Such a glob matches nearly everything, and is far more often a bullet or a rule. */
static bool is_letterless_glob(const struct kt_entry *entry)
{
	return entry->kind == KT_ENTRY_GLOB && !entry->exclude && !has_letter(entry->name) &&
	       !has_letter(entry->module);
}

static bool is_bulleted(const char *line)
{
	line = kt_skip_blanks(line);
	return line[0] == '*' && line[1] == ' ' && isalnum((u8)*kt_skip_blanks(line + 1));
}

/* Between bulleted lines, a star is an empty item or part of a C comment. */
static bool is_lone_star(const struct kt_reader *reader, const char *text)
{
	const char *rest = text + 1;

	if (*text != '*' || is_bulleted(reader->previous) || is_bulleted(reader->next) ||
	    *kt_skip_blanks(reader->current) != '*')
		return false;
	if (*rest == '%')
		rest += strcspn(rest, KT_SEPARATORS);
	return !*kt_skip_blanks(rest);
}

/* Adds the word at @at and returns what follows it, or NULL if no line of entries has it. */
static const char *read_word(struct kt_reader *reader, const char *at, struct word_counts *counts)
{
	const char *end = at + strcspn(at, KT_SEPARATORS KT_QUOTES "("), *rest;
	struct kt_entry *entry;
	bool exclude = false;

	/* The arrows of a call chain and the brackets of an array only separate entries. */
	if (is_word(at, end, "->") || is_word(at, end, "<-") ||
	    (is_word(at, end, "[") && *end != ' ') || is_word(at, end, "]"))
		return end;
	if (kt_is_number(at, end) && reader->source) {
		counts->numbers++;
		return end;
	}
	if (is_word(at, end, "!") && end[strspn(end, KT_SEPARATORS KT_QUOTES)]) {
		exclude = true;
		at = end + strspn(end, KT_SEPARATORS KT_QUOTES);
		end = at + strcspn(at, KT_SEPARATORS KT_QUOTES "(");
	}
	if (end == at || (*end == '\'' && isalpha((u8)end[1])))
		return NULL;

	entry = kt_reader_add(reader, at, end);
	entry->exclude |= exclude;
	if (entry->kind == KT_ENTRY_INVALID && !is_mistyped(entry->text))
		return NULL;
	if (is_letterless_glob(entry) && !strpbrk(entry->name, "*?"))
		return NULL;
	/* No glob needs two stars in a row, but a phrase in Markdown's bold type has them. */
	if (reader->source && entry->kind == KT_ENTRY_GLOB && strstr(entry->name, "**") &&
	    has_letter(entry->name))
		return NULL;
	if (entry->pasted)
		kt_reader_mark_pasted(reader, entry);
	counts->frames += entry->pasted;
	counts->labels += end[-1] == ':';

	rest = kt_reader_take_module(reader, entry, end);
	if (!strncmp(kt_skip_blanks(rest), "()", 2)) {
		rest = kt_skip_blanks(rest) + 2;
		entry->pasted |= entry->kind == KT_ENTRY_NAME && !entry->offset;
	}
	counts->plain += !entry->pasted && !strchr(entry->text, '_');
	return strchr(KT_SEPARATORS KT_QUOTES, *rest) ? rest : NULL;
}

/* Applies the rules that hold for files but not for arguments. Returns false for pasted text. */
static bool check_file_line(struct kt_reader *reader, const char *text, size_t first,
			    const struct word_counts *counts)
{
	struct kt_entry *entries = reader->list->entries.at + first;
	size_t count = reader->list->entries.n - first, letterless = 0;

	if (is_lone_star(reader, text))
		return true;
	for (size_t i = 0; i < count; i++) {
		if (is_letterless_glob(&entries[i])) {
			kt_entry_set_invalid(&entries[i], NEEDS_LETTER);
			letterless++;
		}
	}
	if (letterless == count || (counts->frames && counts->plain + letterless) ||
	    (counts->labels && count > 1))
		return false;
	/* A word such as "Backtrace:" or "Detaching..." is no typo. */
	if (count == 1 && counts->plain && strchr(":.", entries->text[strlen(entries->text) - 1]))
		return false;
	/* An address and then name+offset is a frame. */
	if (count == 2 && entries[0].kind == KT_ENTRY_ADDRESS && *entries[0].text != '0' &&
	    entries[1].offset)
		return false;
	if (!counts->numbers)
		return true;
	/* One name among numbers is a row of a table that has no heading. */
	if (count > 1 || entries->kind != KT_ENTRY_NAME)
		return false;
	kt_reader_mark_pasted(reader, entries);
	entries->tentative = !strchr(entries->name, '_');
	return true;
}

bool kt_words_read(struct kt_reader *reader, const char *text)
{
	struct kt_list *list = reader->list;
	struct word_counts counts = {};
	size_t first = list->entries.n;
	const char *at;

	text = kt_skip_blanks(text);
	at = starts_as_c(text) ? NULL : skip_bullet(reader, text);
	while (at) {
		size_t gap = strspn(at, KT_SEPARATORS KT_QUOTES), before = list->entries.n;
		bool after_blank = before > first && strspn(at, " " KT_QUOTES) == gap;

		if (!at[gap])
			break;
		at = read_word(reader, at + gap, &counts);
		if (list->entries.n > before)
			list->entries.at[before].after_blank = after_blank;
	}
	if (at && (!reader->source || (list->entries.n > first &&
				       check_file_line(reader, text, first, &counts))))
		return true;
	list->entries.n = first;
	return false;
}
