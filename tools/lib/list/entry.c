// SPDX-License-Identifier: GPL-2.0-only
/* Parses one entry: [!][MODULE:]NAME[@N][+OFFSET], a glob or an address, then % endings. */
#include "lib/list/entry.h"

#include <ctype.h>
#include <ktracer.h>
#include <stdint.h>

#include "lib/base/duration.h"

const bool kt_name_chars[256] = {
	['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
	['_'] = true, ['.'] = true, ['$'] = true,
};

void kt_entry_set_invalid(struct kt_entry *entry, const char *problem)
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

const char *kt_frame_suffix(const char *start, const char *end)
{
	const char *size = back_over_hex(start, end, '/');

	return size ? back_over_hex(start, size, '+') : NULL;
}

bool kt_entry_is_plain_word(const struct kt_entry *entry)
{
	const char *text = entry->text;

	if (entry->pasted || entry->exclude || strchr(text, '_'))
		return false;
	if (entry->kind == KT_ENTRY_INVALID)
		return !strchr(text, '%');
	/* A star at the start is that of a C pointer or of emphasis as often as that of a glob. */
	if (entry->kind == KT_ENTRY_GLOB && *text != '*' && strchr(text, '*'))
		return false;
	return entry->kind != KT_ENTRY_ADDRESS && !entry->module && !entry->offset &&
	       !entry->ordinal && !entry->flags;
}

void kt_entry_set_module(struct kt_entry *entry, char *module)
{
	char *file = strstr(module, ".ko"), *slash = strrchr(module, '/');
	bool in_brackets = false;

	if (file && (!file[3] || file[3] == '.'))
		*file = '\0';
	if (slash)
		module = slash + 1;
	/* The kernel accepts '-' or '_' in a module's name, but always lists it with '_'. */
	for (char *c = module; *c; c++) {
		in_brackets = *c == '[' || (in_brackets && *c != ']');
		if (*c == '-' && !in_brackets)
			*c = '_';
	}
	entry->module = module;
	if (!*module)
		kt_entry_set_invalid(entry, "the module's name is missing");
}

/* An address starts with 0x, or is 16 digits from ffff up, as the kernel prints it. */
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
		kt_entry_set_invalid(entry, "an address is 0x and up to 16 hex digits");
	else if (entry->ordinal)
		kt_entry_set_invalid(entry, "an address takes no @N");
	return true;
}

static void parse_name(struct kt_entry *entry, const char *word)
{
	const char *c;

	if (strlen(word) > KT_MAX_NAME) {
		kt_entry_set_invalid(entry, "it is longer than any function's name");
		return;
	}
	for (c = kt_name_end(word); *c; c = kt_name_end(c + 1)) {
		if (*c == '*' || *c == '?' || (*c == '[' && strchr(c, ']'))) {
			entry->kind = KT_ENTRY_GLOB;
		} else if (entry->kind != KT_ENTRY_GLOB || !strchr("]!^-", *c)) {
			kt_entry_set_invalid(entry,
					     "it has a character that no function's name has");
			return;
		}
	}
	entry->name = word;
	if (c == word)
		kt_entry_set_invalid(entry, "the function's name is missing");
	else if (entry->kind != KT_ENTRY_GLOB && entry->module && isdigit((u8)*word))
		kt_entry_set_invalid(entry, "no function's name starts with a digit");
	else if (entry->kind == KT_ENTRY_GLOB && (entry->offset || entry->ordinal))
		kt_entry_set_invalid(entry, "a glob takes no offset and no @N");
}

/* Cuts "MARK NUMBER" off the end of @word. Returns false if the number is bad. */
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

bool kt_parse_depth(const char *text, u32 *flags)
{
	u64 depth;

	if (!kt_parse_u64(text, &depth) || depth > KT_MAX_GRAPH_DEPTH)
		return false;
	*flags = KT_POINTF_DEPTH(depth);
	return true;
}

static void cut_endings(struct kt_entry *entry, char *word)
{
	u32 depth = 0;
	char *ending;

	strsep(&word, "%");
	while ((ending = strsep(&word, "%"))) {
		if (!strcmp(ending, "return")) {
			entry->flags |= KT_POINTF_RETURNS;
			entry->says_return = true;
		} else if (!strcmp(ending, "stop")) {
			entry->flags |= KT_POINTF_STOP;
		} else if (!strcmp(ending, "event")) {
			entry->flags |= KT_POINTF_EVENT;
		} else if (!strcmp(ending, "graph")) {
			entry->flags |= KT_POINTF_RETURNS | KT_POINTF_GRAPH;
		} else if (!strncmp(ending, "depth=", 6)) {
			entry->flags |= KT_POINTF_RETURNS | KT_POINTF_GRAPH;
			if (!kt_parse_depth(ending + 6, &depth))
				kt_entry_set_invalid(entry, KT_BAD_DEPTH);
		} else if (strncmp(ending, "slow=", 5)) {
			kt_entry_set_invalid(entry,
					     "after % comes return, graph, depth=N, event, stop or slow=DURATION");
		} else if (!kt_entry_set_slow(entry, ending + 5)) {
			kt_entry_set_invalid(entry, KT_BAD_DURATION);
		}
	}
	entry->flags |= depth;
}

void kt_entry_parse(struct kt_entry *entry, char *word)
{
	char *colon, *end = kt_name_end(word);

	/* Most words are bare names, and a list may have tens of thousands of them. */
	if (!*end && end > word && end - word <= KT_MAX_NAME) {
		if (!parse_address(entry, word))
			entry->name = word;
		return;
	}
	/* Two stars on each side are Markdown's bold type. A glob needs only one. */
	if (!strncmp(word, "**", 2) && !strcmp(kt_name_end(word + 2), "**")) {
		word += 2;
		*kt_name_end(word) = '\0';
	}
	if (*word == '!') {
		entry->exclude = true;
		word++;
	}
	cut_endings(entry, word);
	if (kt_frame_suffix(word, word + strlen(word))) {
		*strrchr(word, '+') = '\0';
		entry->pasted = true;
	}

	colon = strchr(word, ':');
	if (colon && !strncmp(colon, ":mod:", 5)) {
		/* This is set_ftrace_filter's syntax, in which no name means every function. */
		*colon = '\0';
		kt_entry_set_module(entry, colon + 5);
		if (colon == word)
			strcpy(word, "*");
	} else if (colon) {
		*colon = '\0';
		kt_entry_set_module(entry, word);
		word = colon + 1;
	}
	if (entry->kind == KT_ENTRY_INVALID)
		return;

	if (!cut_number(word, '+', 0, &entry->offset))
		kt_entry_set_invalid(entry, "an offset is a decimal or 0x number below 2 GiB");
	else if (!cut_number(word, '@', 1, &entry->ordinal))
		kt_entry_set_invalid(entry, "the N of name@N is a number from 1");
	else if (!parse_address(entry, word))
		parse_name(entry, word);
}
