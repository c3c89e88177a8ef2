// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/pasted.h"

#include <ctype.h>
#include <stdio.h>

#define ADDRESS_DIGITS	16
/* A tool's frame is looked for in this many bytes at the start of a line. */
#define SEARCHED_BYTES	1024

/* In a format for sscanf(), NAME notes where the function's name starts and ends. */
#define NAME		"%n%*[A-Za-z0-9_.$]%n"
#define BLANK		"%*[ ]"
#define FORMAT(text)	text "%n"

enum {
	AT_START	= 1 << 0,	/* The format matches only at the start of a line. */
	AT_END		= 1 << 1,	/* Nothing may follow it. */
	MORE_FRAMES	= 1 << 2,	/* Frames in the kernel's format follow it. */
};

/* The first format that matches is used. One is tried only on lines that hold its @clue. */
static const struct frame_format {
	const char *clue;
	const char *format;
	u32 flags;
} frame_formats[] = {
	/* crash */
	{ "#",		FORMAT("#%*u [%*x] " NAME BLANK "at %*x"), 0 },
	{ "RIP: ",	FORMAT("[exception RIP: " NAME), 0 },
	{ "PC: ",	FORMAT("PC: %*x [" NAME), 0 },
	{ "LR: ",	FORMAT("LR: %*x [" NAME), 0 },
	/* gdb and drgn */
	{ "#",		FORMAT("#%*u 0x%*x in " NAME BLANK "("), 0 },
	{ "#",		FORMAT("#%*u" BLANK NAME BLANK "()"), 0 },
	{ "#",		FORMAT("#%*u" BLANK NAME BLANK "(%*[A-Za-z0-9_]="), 0 },
	/* decode_stacktrace.sh, drgn, and the inlined frames of syzbot */
	{ "/",		FORMAT(NAME BLANK "(%*[^ :)]:%*u"), 0 },
	{ "[inline]",	FORMAT(NAME BLANK "%*[^ :]:%*u [inline]"), 0 },
	/* 32-bit Arm, which prints "CALLEE from CALLER+0xOFFSET/0xSIZE" */
	{ "/0x",	FORMAT(NAME BLANK "from "), AT_START | MORE_FRAMES },
	{ "/0x",	FORMAT("]%*[ (]" NAME "%*[ )]from "), MORE_FRAMES },
	/* ftrace's function tracer, stack traces and enabled_functions */
	{ " <-",	FORMAT(NAME BLANK "<-%*[^ ]"), 0 },
	{ "] <-",	FORMAT(NAME BLANK "[%*[^] ]] <-%*[^ ]"), 0 },
	{ "=> ",	FORMAT("=> " NAME), AT_START },
	{ "tramp: ",	FORMAT(NAME BLANK "(%*u)"), AT_START },
	/* perf script, perf trace and bpftrace's perf mode. User frames have lower addresses. */
	{ "ffff",	FORMAT("ffff%*x" BLANK NAME "+%*i"), 0 },
	{ "ffff",	FORMAT("ffff%*x" BLANK NAME BLANK "("), 0 },
	{ "([kernel",	FORMAT(NAME BLANK "([kernel"), 0 },
	/* perf report, and its call graphs */
	{ "[k] ",	FORMAT("[k] " NAME), 0 },
	{ "%--",	FORMAT("%%--" NAME), AT_END },
	{ "---",	FORMAT("---" NAME), AT_END },
	{ "|",		FORMAT("|%*[ |]" NAME), AT_START | AT_END },
	/* BCC and libbpf-tools */
	{ "b'",		FORMAT("b'" NAME), AT_START },
	{ "[<ffff",	FORMAT("[<ffff%*x>] " NAME), MORE_FRAMES },
	/* Our own JSON */
	{ "unction\"",	FORMAT("\"%*[Ff]unction\" : \"" NAME "\""), 0 },
};

static bool is_name_char(char c)
{
	return kt_name_chars[(u8)c];
}

static const char *name_start(const char *text, const char *end)
{
	while (end > text && is_name_char(end[-1]))
		end--;
	return end;
}

static struct kt_entry *add_function(struct kt_reader *reader, const char *start, const char *end)
{
	struct kt_entry *entry = kt_reader_add(reader, start, end);

	kt_reader_mark_pasted(reader, entry);
	return entry;
}

static bool is_address(const char *text)
{
	return strspn(text, KT_HEX_DIGITS) == ADDRESS_DIGITS &&
	       !is_name_char(text[ADDRESS_DIGITS]);
}

/* The line is "ADDRESS [SIZE] [TYPE] NAME [MODULE]". */
bool kt_pasted_read_symbol(struct kt_reader *reader, const char *text)
{
	const char *at, *end;
	struct kt_entry *entry;

	if (!is_address(text) || text[ADDRESS_DIGITS] != ' ')
		return false;
	at = kt_skip_blanks(text + ADDRESS_DIGITS);
	if (*at == '0' && is_address(at))
		at = kt_skip_blanks(at + ADDRESS_DIGITS);
	if ((isalpha((u8)at[0]) || at[0] == '?') && at[1] == ' ')
		at = kt_skip_blanks(at + 1);
	end = kt_name_end(at);
	if (end == at || isdigit((u8)*at) || is_address(at))
		return false;

	entry = kt_reader_add(reader, at, end);
	entry->pasted = true;
	entry->symbol_line = true;
	entry->address = strtoull(text, NULL, 16);
	if (!*kt_skip_blanks(kt_reader_take_module(reader, entry, end)))
		return true;
	reader->list->entries.n--;
	return false;
}

bool kt_pasted_read_folded(struct kt_reader *reader, const char *text)
{
	const char *end = text + strlen(text), *count, *first_end = strchr(text, ';');
	bool annotated = strstr(text, "_[k]");
	size_t before = reader->list->entries.n;

	while (end > text && end[-1] == ' ')
		end--;
	count = memrchr(text, ' ', end - text);
	if (!first_end || !count || count < first_end || strstr(text, "; ") ||
	    count + 1 + strspn(count + 1, KT_DIGITS) != end)
		return false;

	for (const char *at = text; at < count; at = strchrnul(at, ';') + 1) {
		const char *name_end = kt_name_end(at);
		struct kt_entry *entry;

		/* If kernel frames end in _[k], the others are the task's name and user code. */
		if (annotated ? name_end == at || strncmp(name_end, "[k]", 3) :
				!strchr("; +", *name_end))
			continue;
		entry = kt_reader_add(reader, at, name_end - annotated);
		entry->needs_caller = !annotated && kt_entry_is_plain_word(entry);
		entry->tentative = true;
		kt_reader_mark_pasted(reader, entry);
	}
	if (reader->list->entries.n == before)
		kt_reader_add_line(reader);
	return true;
}

const char *kt_pasted_read_kernel_frames(struct kt_reader *reader, const char *text)
{
	const char *rest = NULL;

	for (const char *at = strstr(text, "/0x"); at; at = strstr(at + 1, "/0x")) {
		const char *end = at + 3 + strspn(at + 3, KT_HEX_DIGITS);
		const char *plus = kt_frame_suffix(text, end);
		const char *start = plus ? name_start(text, plus) : NULL;

		if (!start || start == plus || isdigit((u8)*start))
			continue;
		rest = kt_reader_take_module(reader, add_function(reader, start, plus), end);
	}
	return rest;
}

static bool read_format_at(struct kt_reader *reader, const struct frame_format *format,
			   const char *at)
{
	int start = 0, end = 0, length = 0;
	struct kt_entry *entry;

	/* Every conversion but %n is suppressed, so only @length tells how far it matched. */
	if (sscanf(at, format->format, &start, &end, &length) == EOF)
		return false;
	if (!length || isdigit((u8)at[start]) ||
	    (format->flags & AT_END && *kt_skip_blanks(at + length)))
		return false;
	entry = add_function(reader, at + start, at + end);
	entry->tentative = true;
	/* The module follows the name, its offset, or the whole frame. */
	kt_reader_take_module(reader, entry, at + end + strspn(at + end, "+x/" KT_HEX_DIGITS));
	if (!strchr(" (", at[length - 1]))
		kt_reader_take_module(reader, entry, at + length);
	return true;
}

static bool read_format(struct kt_reader *reader, const struct frame_format *format,
			const char *text)
{
	bool starts_with_name = !strncmp(format->format, NAME, strlen(NAME));

	if (!strstr(text, format->clue))
		return false;
	if (format->flags & AT_START)
		return read_format_at(reader, format, text);
	for (const char *at = text; *at; at = is_name_char(*at) ? kt_name_end(at) : at + 1)
		if ((starts_with_name ? is_name_char(*at) : *at == *format->format) &&
		    read_format_at(reader, format, at))
			return true;
	return false;
}

bool kt_pasted_read_frames(struct kt_reader *reader, const char *text)
{
	char start[SEARCHED_BYTES];

	*(char *)mempcpy(start, text, strnlen(text, sizeof(start) - 1)) = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(frame_formats); i++) {
		if (!read_format(reader, &frame_formats[i], start))
			continue;
		if (frame_formats[i].flags & MORE_FRAMES)
			kt_pasted_read_kernel_frames(reader, text);
		return true;
	}
	return kt_pasted_read_kernel_frames(reader, text);
}

/* Whether the parentheses at @open hold a module's taint flags, or the plural of a word. */
static bool is_annotation(const char *start, const char *open)
{
	size_t flags = strspn(open + 1, "CEFKNOPTUX+-");

	return (flags && open[flags + 1] == ')') ||
	       (!strncmp(open, "(s)", 3) && !memchr(start, '_', open - start));
}

/* Prose also puts a blank before parentheses, so a call that does must show more. */
static bool is_spaced_call(const char *text, const char *start, const char *end, const char *open)
{
	const char *close = open + 1 + strcspn(open + 1, "()");

	return !strncmp(open, "()", 2) || !strncmp(open, "(void)", 6) ||
	       (memchr(start, '_', end - start) &&
		(start == text || start[-1] == '*' || (*close == ')' && close[1] == ';') ||
		 memchr(open, '*', close - open)));
}

/* Whether the name at @start is a member, part of a C++ name or a path, or the end of a glob. */
static bool is_part_of_more(const char *text, const char *start)
{
	if (*start == '.' || (start > text && strchr("/%$\\", start[-1])))
		return true;
	if (start - text < 2 || (start - text > 2 && !strncmp(start - 3, ")->", 3)))
		return false;
	return !strncmp(start - 2, "::", 2) || (start[-1] == '*' && start[-2] == '_') ||
	       (!strncmp(start - 2, "->", 2) && start - text > 2 && start[-3] != ' ');
}

bool kt_pasted_read_calls(struct kt_reader *reader, const char *text)
{
	size_t before = reader->list->entries.n;

	for (const char *open = strchr(text, '('); open; open = strchr(open + 1, '(')) {
		const char *end = open, *start;
		struct kt_entry *entry;

		/* function_graph writes "name [module]()". */
		if (end > text && end[-1] == ']') {
			end = name_start(text, end - 1) - 1;
			if (end - text < 2 || end[0] != '[' || end[-1] != ' ')
				continue;
		}
		if (end > text && end[-1] == ' ')
			end--;
		start = name_start(text, end);
		if (start == end || isdigit((u8)*start) || is_part_of_more(text, start) ||
		    is_annotation(start, open) ||
		    (open[-1] == ' ' && !is_spaced_call(text, start, end, open)))
			continue;
		entry = add_function(reader, start, end);
		entry->tentative = true;
		kt_reader_take_module(reader, entry, end);
	}
	return reader->list->entries.n > before;
}

/* If @line holds only name+offset, gives the length of the name, and otherwise 0. */
static size_t bare_frame_name_bytes(const char *line)
{
	const char *name = kt_skip_blanks(line), *plus = kt_name_end(name);

	if (*plus != '+' || !isdigit((u8)plus[1]) || isdigit((u8)*name) ||
	    *kt_skip_blanks(kt_name_end(plus + 1)))
		return 0;
	return plus - name;
}

/* Several offsets in one function are surely entries, and a stack is always indented. */
static bool starts_stack(const char *line, size_t name_bytes, const char *next)
{
	return bare_frame_name_bytes(next) && isblank((u8)*next) &&
	       strncmp(kt_skip_blanks(line), kt_skip_blanks(next), name_bytes + 1);
}

bool kt_pasted_read_bare_frame(struct kt_reader *reader, bool in_stack)
{
	const char *name = kt_skip_blanks(reader->current);
	size_t bytes = bare_frame_name_bytes(name);

	/* bpftrace prints a stack that is the key of a map between "@name[" and "]". */
	if (!bytes || !((in_stack && name > reader->current) || *reader->previous == '@' ||
			*reader->next == ']' || starts_stack(name, bytes, reader->next)))
		return false;
	add_function(reader, name, name + bytes)->tentative = true;
	return true;
}

bool kt_pasted_is_stack_marker(const char *text)
{
	static const char * const markers[] = {
		"Call Trace:", "<TASK>", "</TASK>", "<IRQ>", "</IRQ>", "<NMI>", "</NMI>",
		"<SOFTIRQ>", "</SOFTIRQ>", "<EOI>",
	};
	size_t bytes = strlen(text);

	while (bytes && text[bytes - 1] == ' ')
		bytes--;
	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		size_t length = strlen(markers[i]);

		if (bytes >= length && !strncasecmp(text + bytes - length, markers[i], length))
			return true;
	}
	return false;
}
