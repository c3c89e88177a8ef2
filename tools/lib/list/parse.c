// SPDX-License-Identifier: GPL-2.0-only
/* Lines of a list, as people type and paste them, cut into words. */
#include "lib/list/list.h"

#include <ctype.h>
#include <unistd.h>

#define SEPARATORS	" ,;"
#define QUOTES		"\"'`"

struct parser {
	struct kt_list *list;
	const char *source;
	u32 line;
	/* Entries are cut out of @text, and quoted from the same place in @shown. */
	char *text, *shown;
};

static char *keep(struct kt_list *list, char *string)
{
	*kt_vec_push(&list->strings) = string;
	return string;
}

void kt_list_free(struct kt_list *list)
{
	kt_vec_each(string, &list->strings)
		free(*string);
	free(list->strings.at);
	free(list->entries.at);
	*list = (struct kt_list){};
}

static char *skip_spaces(char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

static struct kt_entry *add_word(struct parser *parser, char *word, char *end)
{
	struct kt_entry *entry = kt_vec_push(&parser->list->entries);

	*end = '\0';
	parser->shown[end - parser->text] = '\0';
	entry->text = &parser->shown[word - parser->text];
	entry->source = parser->source;
	entry->line = parser->source ? parser->line : 0;
	kt_entry_parse(entry, word);
	return entry;
}

/* If "[MODULE]" or "[MODULE BUILD-ID]" is at @at, gives it to @entry. Returns what follows. */
static char *take_module(struct kt_entry *entry, char *at)
{
	char *end;

	if (*at != '[' || entry->module)
		return at;
	end = at + 1 + strcspn(at + 1, " []");
	if (*end == ' ')
		end += 1 + strspn(end + 1, KT_HEX_DIGITS);
	if (*end != ']' || !strchr(SEPARATORS QUOTES, end[1]))
		return at;
	at[strcspn(at, " ]")] = '\0';
	kt_entry_set_module(entry, at + 1);
	return end + 1;
}

/*
 * "ADDRESS [SIZE] TYPE NAME [MODULE]" from kallsyms, System.map or nm, and
 * "ADDRESS NAME [MODULE]" from available_filter_functions_addrs.
 */
static bool parse_symbol_line(struct parser *parser, char *at)
{
	char *address = at, *end, *rest;
	struct kt_entry *entry;

	if (!isxdigit((u8)at[0]) || !isxdigit((u8)at[1]) || strspn(at, KT_HEX_DIGITS) != 16 ||
	    at[16] != ' ')
		return false;
	at = skip_spaces(at + 16);
	if (*at == '0' && strspn(at, KT_HEX_DIGITS) == 16 && at[16] == ' ')
		at = skip_spaces(at + 16);
	if ((isalpha((u8)at[0]) || at[0] == '?') && at[1] == ' ')
		at = skip_spaces(at + 1);
	end = at + strcspn(at, SEPARATORS);
	rest = skip_spaces(end);
	if (end == at || isdigit((u8)*at) || strspn(at, KT_HEX_DIGITS) == 16 ||
	    (*rest && (*rest != '[' || *skip_spaces(rest + strcspn(rest, SEPARATORS)))))
		return false;

	entry = add_word(parser, at, end);
	take_module(entry, rest);
	entry->symbol_line = true;
	if (entry->kind == KT_ENTRY_NAME)
		entry->address = strtoull(address, NULL, 16);
	return true;
}

/* The first frame of a stack trace in @line, or NULL. */
static char *find_frame(char *line)
{
	for (char *at = strstr(line, "/0x"); at; at = strstr(at + 1, "/0x")) {
		char *end = at + 3 + strspn(at + 3, KT_HEX_DIGITS);

		if (!kt_is_frame(line, end - line))
			continue;
		while (at > line && !strchr(SEPARATORS, at[-1]))
			at--;
		return at;
	}
	return NULL;
}

/* Whether the words before @frame are a log's: "[ 1.5] ?", "RIP: 0010:", "pc :", "=>"... */
static bool is_log_prefix(const char *line, const char *frame)
{
	if (strchr("[<?=", *line) && *line != *frame)
		return true;
	return memmem(line, frame - line, ": ", 2);
}

static bool is_trace_heading(const char *line)
{
	static const char * const headings[] = {
		"Call Trace:", "<TASK>", "</TASK>", "<IRQ>", "</IRQ>", "<NMI>", "</NMI>",
		"<SOFTIRQ>", "</SOFTIRQ>",
	};
	size_t bytes = strlen(line);

	while (bytes && line[bytes - 1] == ' ')
		bytes--;
	if (!bytes || (line[bytes - 1] != ':' && line[bytes - 1] != '>'))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		size_t length = strlen(headings[i]);

		if (bytes >= length && !strncasecmp(line + bytes - length, headings[i], length))
			return true;
	}
	return false;
}

/* Steps over "(...)": a prototype's "char *" must not become a glob for everything. */
static char *skip_parentheses(char *at)
{
	for (int depth = 1; *at && depth; at++)
		depth += (*at == '(') - (*at == ')');
	return at;
}

static void parse_words(struct parser *parser, char *at)
{
	struct kt_entry *entry = NULL;
	bool exclude = false;

	while (*at) {
		char *end = at + strcspn(at, SEPARATORS QUOTES "("), *after;
		char stop = *end;

		if (end == at) {
			/* Parentheses say more about an entry. On their own they hold some. */
			at = stop == '(' && entry ? skip_parentheses(at + 1) : at + 1;
			continue;
		}
		after = entry ? take_module(entry, at) : at;
		if (after != at) {
			at = after;
			continue;
		}
		if (*at == '!' && end == at + 1 && end[strspn(end, SEPARATORS QUOTES)]) {
			exclude = true;
			at = end;
			continue;
		}
		entry = add_word(parser, at, end);
		entry->exclude |= exclude;
		exclude = false;
		at = stop == '(' ? skip_parentheses(end + 1) : end + !!stop;
	}
}

/* A Markdown "* name" is no glob: beside one for everything, a plain name would be idle. */
static char *skip_bullet(char *line, bool has_frame)
{
	if ((*line == '*' || *line == '-') && line[1] == ' ' && *skip_spaces(line + 1) &&
	    !strpbrk(line, has_frame ? "!" : "!+"))
		return skip_spaces(line + 1);
	return line;
}

static void parse_line(struct parser *parser, char *line)
{
	char *frame, *end;

	line = skip_spaces(line);
	end = line + strcspn(line, SEPARATORS QUOTES "(:<");
	if (!*skip_spaces(end)) {
		if (end > line)
			add_word(parser, line, end);
		return;
	}
	frame = strchr(line, '/') ? find_frame(line) : NULL;
	line = skip_bullet(line, frame);
	if (frame && is_log_prefix(line, frame)) {
		/* Past the code segment of x86's "RIP: 0010:". */
		if (strspn(frame, KT_HEX_DIGITS) == 4 && frame[4] == ':' && frame[0] == '0')
			frame += 5;
		line = frame;
	}
	if (!parse_symbol_line(parser, line) && !is_trace_heading(line))
		parse_words(parser, line);
}

/* @name is for errors, and @source for the entries. */
static int add_text(struct kt_list *list, const char *name, const char *source, const void *data,
		    size_t bytes)
{
	struct parser parser = { .list = list };
	int err;

	if (bytes > KT_LIST_MAX_BYTES)
		return kt_fail(EFBIG, "%s is larger than the limit of 16 MiB for a function list",
			       name);
	err = kt_list_decode(name, data, bytes, &parser.text);
	if (err)
		return err;
	keep(list, parser.text);
	parser.shown = keep(list, kt_strdup(parser.text));
	if (source)
		parser.source = keep(list, kt_strdup(source));

	for (char *line = parser.text, *next; line; line = next) {
		char *end = strchrnul(line, '\n');

		next = *end ? end + 1 : NULL;
		*end = '\0';
		*strchrnul(line, '#') = '\0';
		parser.line++;
		parse_line(&parser, line);
	}
	return 0;
}

int kt_list_add_buffer(struct kt_list *list, const char *source, const void *data, size_t bytes)
{
	return add_text(list, source ?: "the list", source, data, bytes);
}

int kt_list_add_file(struct kt_list *list, const char *path)
{
	bool from_stdin = !strcmp(path, "-");
	const char *name = from_stdin ? "stdin" : path;
	size_t bytes;
	char *data;
	int err;

	err = from_stdin ? kt_read_all(STDIN_FILENO, name, KT_LIST_MAX_BYTES, &data, &bytes) :
			   kt_read_file(path, KT_LIST_MAX_BYTES, &data, &bytes);
	/* Gives the same words for the limit. */
	if (err == -EFBIG)
		return add_text(list, name, name, NULL, KT_LIST_MAX_BYTES + 1);
	if (err)
		return err;
	err = add_text(list, name, name, data, bytes);
	free(data);
	return err;
}

int kt_list_add_entry(struct kt_list *list, const char *text)
{
	size_t before = list->entries.n;
	int err = kt_list_add_buffer(list, NULL, text, strlen(text));

	if (!err && list->entries.n == before)
		return kt_fail(EINVAL, "'%s' names no function", text);
	return err;
}

int kt_list_add_slow(struct kt_list *list, const char *text)
{
	char *entries = keep(list, kt_strdup(text)), *duration = strchr(entries, '>');
	size_t first = list->entries.n;
	int err;

	if (!duration)
		return kt_fail(EINVAL, "'%s' is not FUNC>DURATION, as in 'vfs_read>5ms' %s", text,
			       "(quote it from the shell)");
	*duration = '\0';
	duration = skip_spaces(duration + 1);
	err = kt_list_add_entry(list, entries);
	for (size_t i = first; !err && i < list->entries.n; i++)
		if (!kt_entry_set_slow(&list->entries.at[i], duration))
			err = kt_fail(EINVAL, "'%s': " KT_BAD_DURATION, text);
	return err;
}

int kt_list_add_module(struct kt_list *list, const char *glob)
{
	size_t before = list->entries.n;
	char *names = keep(list, kt_strdup(glob)), *name, *state;

	for (; (name = strtok_r(names, SEPARATORS, &state)); names = NULL) {
		struct kt_entry *entry = kt_vec_push(&list->entries);

		entry->text = keep(list, kt_format("%s:*", name));
		entry->kind = KT_ENTRY_GLOB;
		entry->name = "*";
		entry->exclude = *name == '!';
		kt_entry_set_module(entry, name + entry->exclude);
	}
	return list->entries.n > before ? 0 : kt_fail(EINVAL, "'%s' names no module", glob);
}
