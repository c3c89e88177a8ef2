// SPDX-License-Identifier: GPL-2.0-only
/* One word of a list: [!][MODULE:]NAME[@N][+OFFSET], a glob or an address; then %TRAITs. */
#include "lib/list/entry.h"

#include <ctype.h>
#include <ktracer.h>
#include <stdint.h>

#include "lib/base/duration.h"

const bool kt_name_chars[256] = {
	['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
	['_'] = true, ['.'] = true, ['$'] = true,
};

static void invalid(struct kt_entry *entry, const char *problem)
{
	entry->kind = KT_ENTRY_INVALID;
	entry->problem = problem;
}

/* Steps back over "SIGN0xDIGITS", and gives where it starts, or NULL. */
static const char *back_over_hex(const char *start, const char *end, char sign)
{
	const char *at = end;

	while (at > start && isxdigit((u8)at[-1]))
		at--;
	if (at == end || at - start < 4 || at[-1] != 'x' || at[-2] != '0' || at[-3] != sign)
		return NULL;
	return at - 3;
}

bool kt_is_frame(const char *word, size_t bytes)
{
	const char *size = back_over_hex(word, word + bytes, '/');

	return size && back_over_hex(word, size, '+');
}

void kt_entry_set_module(struct kt_entry *entry, char *module)
{
	char *file = strstr(module, ".ko"), *slash = strrchr(module, '/');
	bool in_brackets = false;

	if (file && (!file[3] || file[3] == '.'))
		*file = '\0';
	if (slash)
		module = slash + 1;
	/* The kernel takes either, and lists only '_'. */
	for (char *c = module; *c; c++) {
		in_brackets = *c == '[' || (in_brackets && *c != ']');
		if (*c == '-' && !in_brackets)
			*c = '_';
	}
	entry->module = module;
	if (!*module)
		invalid(entry, "the module's name is missing");
}

/* With 0x, or as the kernel prints one. */
static bool parse_address(struct kt_entry *entry, const char *word)
{
	bool prefixed = word[0] == '0' && (word[1] == 'x' || word[1] == 'X');
	const char *digits = prefixed ? word + 2 : word;
	size_t count;

	if (!prefixed && ((word[0] | 0x20) != 'f' || strncasecmp(word, "ffff", 4)))
		return false;
	count = strspn(digits, KT_HEX_DIGITS);
	if (!prefixed && (count != 16 || digits[count]))
		return false;
	entry->kind = KT_ENTRY_ADDRESS;
	entry->address = strtoull(digits, NULL, 16);
	if (!count || count > 16 || digits[count])
		invalid(entry, "an address is 0x and up to 16 hex digits");
	else if (entry->ordinal)
		invalid(entry, "an address takes no @N");
	return true;
}

static void parse_name(struct kt_entry *entry, const char *word)
{
	const char *c;

	if (strlen(word) > KT_MAX_NAME) {
		invalid(entry, "it is longer than any function's name");
		return;
	}
	for (c = kt_name_end(word); *c; c = kt_name_end(c + 1)) {
		if (*c == '*' || *c == '?' || (*c == '[' && strchr(c, ']'))) {
			entry->kind = KT_ENTRY_GLOB;
		} else if (entry->kind != KT_ENTRY_GLOB || !strchr("]!^-", *c)) {
			invalid(entry, "it has a character that no function's name has");
			return;
		}
	}
	entry->name = word;
	if (c == word)
		invalid(entry, "the function's name is missing");
	else if (entry->kind == KT_ENTRY_GLOB && (entry->offset || entry->ordinal))
		invalid(entry, "a glob takes no offset and no @N");
}

/* Cuts "MARK NUMBER" off the end of @word. False if the number is bad. */
static bool cut_number(char *word, char mark, u64 least, u32 *number)
{
	char *at = strrchr(word, mark);
	u64 value;

	if (!at)
		return true;
	*at = '\0';
	if (!kt_parse_u64(at + 1, &value) || value < least || value > INT32_MAX)
		return false;
	*number = value;
	return true;
}

bool kt_entry_set_slow(struct kt_entry *entry, const char *duration)
{
	entry->flags |= KT_POINTF_RETURNS | KT_POINTF_STOP_SLOW;
	return !kt_parse_duration(duration, &entry->slow_ns) && entry->slow_ns <= KT_MAX_SLOW_NS &&
	       isalpha((u8)duration[strlen(duration) - 1]);
}

static void cut_traits(struct kt_entry *entry, char *word)
{
	char *trait;

	strsep(&word, "%");
	while ((trait = strsep(&word, "%"))) {
		if (!strcmp(trait, "return"))
			entry->flags |= KT_POINTF_RETURNS;
		else if (!strcmp(trait, "stop"))
			entry->flags |= KT_POINTF_STOP;
		else if (strncmp(trait, "slow=", 5))
			invalid(entry, "after % comes return, stop or slow=DURATION");
		else if (!kt_entry_set_slow(entry, trait + 5))
			invalid(entry, KT_BAD_DURATION);
	}
}

void kt_entry_parse(struct kt_entry *entry, char *word)
{
	char *colon, *end = kt_name_end(word);

	/* The usual word, of which a list may have tens of thousands. */
	if (!*end && end > word && end - word <= KT_MAX_NAME) {
		if (!parse_address(entry, word))
			entry->name = word;
		return;
	}
	/* Markdown's bold. As a glob, one star on each side says the same. */
	if (!strncmp(word, "**", 2) && !strcmp(kt_name_end(word + 2), "**")) {
		word += 2;
		*kt_name_end(word) = '\0';
	}
	if (*word == '!') {
		entry->exclude = true;
		word++;
	}
	cut_traits(entry, word);
	if (kt_is_frame(word, strlen(word)))
		*strrchr(word, '+') = '\0';

	colon = strchr(word, ':');
	if (colon && !strncmp(colon, ":mod:", 5)) {
		/* As set_ftrace_filter takes it. */
		*colon = '\0';
		kt_entry_set_module(entry, colon + 5);
	} else if (colon) {
		*colon = '\0';
		kt_entry_set_module(entry, word);
		word = colon + 1;
	}
	if (entry->kind == KT_ENTRY_INVALID)
		return;

	if (!cut_number(word, '+', 0, &entry->offset))
		invalid(entry, "an offset is a decimal or 0x number below 2 GiB");
	else if (!cut_number(word, '@', 1, &entry->ordinal))
		invalid(entry, "the N of name@N is a number from 1");
	else if (!parse_address(entry, word))
		parse_name(entry, word);
}
