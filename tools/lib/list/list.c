// SPDX-License-Identifier: GPL-2.0-only
/* Builds a function list from files and arguments, by giving each line to the right reader. */
#include "lib/list/list.h"

#include <ctype.h>
#include <unistd.h>

#include "lib/list/columns.h"
#include "lib/list/directives.h"
#include "lib/list/pasted.h"
#include "lib/list/text.h"
#include "lib/list/words.h"

#define TEXT_AFTER_NAME	"an entry takes no arguments and no condition; a probe does"

/* What a line leaves behind for the lines after it. */
struct context {
	struct kt_list_columns columns;
	const char *last_comment_end;	/* The end of the text's last C comment, or NULL. */
	bool in_comment;
	bool in_stack;		/* The last line was a frame of the form name+offset. */
	bool in_parameters;	/* It ended within the parameters of a call or a prototype. */
	bool in_modules;	/* It was part of an oops's list of modules. */
};

void kt_list_free(struct kt_list *list)
{
	kt_vec_each(string, &list->strings)
		free(*string);
	free(list->strings.at);
	free(list->entries.at);
	*list = (struct kt_list){};
}

/* Whether the # at @at is gdb's or crash's number of a frame, or function_graph's delay mark. */
static bool is_pasted_hash(const char *text, const char *at)
{
	return isdigit((u8)at[1]) || (at > text && at[1] == ' ' &&
				      !strncmp(at + 2 + strspn(at + 2, KT_DIGITS "."), " us", 3));
}

/* Gives a copy of @line, from malloc(), with spaces in place of its tabs and comments. */
static char *without_comments(struct context *context, const char *line)
{
	const char *start = kt_skip_blanks(line);
	char *text = kt_strdup(start);

	for (char *at = text; *at; at += !!*at) {
		if (context->in_comment) {
			context->in_comment = at[0] != '*' || at[1] != '/';
			memset(at, ' ', context->in_comment ? 1 : 2);
		} else if (*at == '\t') {
			*at = ' ';
		} else if (at[0] == '/' && at[1] == '*' && (at == text || strchr(" ,;)", at[-1]))) {
			/* A comment that is never closed ends with its line. */
			context->in_comment = start + (at - text) + 1 < context->last_comment_end;
			if (!context->in_comment)
				*at = '\0';
			else
				memset(at, ' ', 2);
		} else if ((*at == '#' && !is_pasted_hash(text, at)) ||
			   (at[0] == '/' && at[1] == '/' && (at == text || at[-1] != ':'))) {
			*at = '\0';
		}
	}
	return text;
}

/* Reads @text, up to any #, as a line of a symbol table or a line of entries. */
static bool read_entries(struct kt_reader *reader, char *text)
{
	char *hash = strchrnul(text, '#'), saved = *hash;
	bool done;

	*hash = '\0';
	done = kt_pasted_read_symbol(reader, text) || kt_words_read(reader, text);
	*hash = saved;
	return done;
}

/* An argument is typed on purpose, so no part of it is passed over without a message. */
static void read_argument_line(struct kt_reader *reader, char *text)
{
	size_t first = reader->list->entries.n;
	const char *rest;

	if (kt_pasted_is_stack_marker(text) || read_entries(reader, text))
		return;
	rest = kt_pasted_read_kernel_frames(reader, text);
	if (rest && !*kt_skip_blanks(rest))
		return;
	reader->list->entries.n = first;
	kt_entry_set_invalid(kt_reader_add_line(reader), strpbrk(text, "(<=>") ? TEXT_AFTER_NAME :
			     "it is not a list of entries; -I reads pasted text");
}

static char last_char(const char *text)
{
	size_t bytes = strlen(text);

	while (bytes && text[bytes - 1] == ' ')
		bytes--;
	return bytes ? text[bytes - 1] : '\0';
}

/* Whether @text is an entry with more after it, like "vfs_read(count > 9)", and not C code. */
static bool has_condition(const char *text)
{
	const char *open = kt_skip_blanks(kt_name_end(text));

	if (open == text || *open != '(' || strpbrk(open, ";{") || strchr(",(", last_char(open)) ||
	    strstr(open, ") = "))
		return false;
	for (const char *at = open; *at; at++)
		if (*at == '<' || *at == '=' || (*at == '>' && at[-1] != '-') ||
		    (*at == '%' && at[-1] == ')'))
			return true;
	return false;
}

static void read_pasted(struct kt_reader *reader, const char *text)
{
	if (text[0] == '!' && (kt_name_chars[(u8)text[1]] || text[1] == '*')) {
		/* To drop an exclusion would give too much, whatever follows it. */
		kt_reader_add(reader, text, text + strcspn(text, KT_SEPARATORS "("));
		kt_reader_add_line(reader);
	} else if (kt_pasted_read_frames(reader, text) || *text == '#') {
		return;
	} else if (has_condition(text)) {
		kt_entry_set_invalid(kt_reader_add_line(reader), TEXT_AFTER_NAME);
	} else if (!kt_pasted_read_calls(reader, text)) {
		kt_reader_add_line(reader);
	}
}

static void read_file_line(struct context *context, struct kt_reader *reader, char *text)
{
	bool continues = context->in_parameters ||
			 (context->in_modules && isblank((u8)*reader->current));
	char last = last_char(text);

	context->in_modules = strstr(text, "Modules linked in:") ||
			      (context->in_modules && continues);
	context->in_stack = kt_pasted_read_bare_frame(reader, context->in_stack);
	if (context->in_stack || !last || kt_pasted_is_stack_marker(text) ||
	    (*text != '#' && kt_pasted_read_folded(reader, text)) ||
	    (!continues && read_entries(reader, text))) {
		context->in_parameters = false;
		return;
	}
	read_pasted(reader, text);
	context->in_parameters = (last == ',' || last == '(') &&
				 (context->in_parameters ||
				  (strchr(text, '(') && !strchr(strrchr(text, '('), ')')));
}

/* A saved list has tens of thousands of lines like "vfs_read", perhaps with a comment. */
static bool read_lone_name(struct context *context, struct kt_reader *reader)
{
	const char *line = reader->current, *end = kt_name_end(line), *rest = kt_skip_blanks(end);

	if ((*rest && *rest != '#') || !memchr(line, '_', end - line) || context->in_comment ||
	    context->in_parameters || context->columns.delimiter)
		return false;
	context->in_stack = false;
	context->in_modules = false;
	kt_reader_add(reader, line, end);
	return true;
}

static void read_line(struct context *context, struct kt_reader *reader)
{
	char *copy, *text;

	if (read_lone_name(context, reader) || (!context->in_comment && kt_directive_read(reader)))
		return;
	if (reader->source && !context->in_comment &&
	    kt_list_columns_read(&context->columns, reader))
		return;
	copy = without_comments(context, reader->current);
	text = copy + strspn(copy, " ");
	if (reader->source)
		read_file_line(context, reader, text);
	else
		read_argument_line(reader, text);
	free(copy);
}

static int refuse_size(const char *source)
{
	return kt_fail(EFBIG, "%s is larger than the limit of 16 MiB for a function list",
		       source ?: "the argument");
}

int kt_list_add_buffer(struct kt_list *list, const char *source, const void *data, size_t bytes)
{
	struct kt_reader reader = { .list = list, .current = "" };
	struct context context = {};
	char *text;
	int err;

	if (bytes > KT_LIST_MAX_BYTES)
		return refuse_size(source);
	err = kt_list_text(source, data, bytes, &text);
	if (err)
		return err;
	kt_list_keep(list, text);
	reader.source = source ? kt_list_keep(list, kt_strdup(source)) : NULL;
	reader.end = text + strlen(text);
	for (const char *at = text; (at = strstr(at, "*/")); at++)
		context.last_comment_end = at;
	for (char *at = text; (at = strchr(at, '\n')); at++)
		*at = '\0';

	for (reader.next = text; reader.next < reader.end;) {
		reader.previous = reader.current;
		reader.current = reader.next;
		reader.next = KT_MIN(reader.current + strlen(reader.current) + 1, reader.end);
		reader.line++;
		read_line(&context, &reader);
	}
	return 0;
}

int kt_list_add_file(struct kt_list *list, const char *path)
{
	bool from_stdin = !strcmp(path, "-");
	const char *name = from_stdin ? KT_LIST_STDIN : path;
	size_t bytes;
	char *data;
	int err;

	err = from_stdin ? kt_read_all(STDIN_FILENO, name, KT_LIST_MAX_BYTES, &data, &bytes) :
			   kt_read_file(path, KT_LIST_MAX_BYTES, &data, &bytes);
	if (err)
		return err == -EFBIG ? refuse_size(name) : err;
	err = kt_list_add_buffer(list, name, data, bytes);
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
	char *entries = kt_list_keep(list, kt_strdup(text)), *duration = strchr(entries, '>');
	size_t first = list->entries.n;
	int err;

	if (!duration)
		return kt_fail(EINVAL, "'%s' is not FUNC>DURATION, as in 'vfs_read>5ms' %s", text,
			       "(quote it from the shell)");
	*duration = '\0';
	duration = duration + 1 + strspn(duration + 1, " ");
	err = kt_list_add_entry(list, entries);
	for (size_t i = first; !err && i < list->entries.n; i++)
		if (!kt_entry_set_slow(&list->entries.at[i], duration))
			err = kt_fail(EINVAL, "'%s': " KT_BAD_DURATION, text);
	return err;
}

int kt_list_add_module(struct kt_list *list, const char *glob)
{
	size_t before = list->entries.n;
	char *names = kt_list_keep(list, kt_strdup(glob)), *name, *state;

	for (; (name = strtok_r(names, KT_SEPARATORS, &state)); names = NULL) {
		struct kt_entry *entry = kt_vec_push(&list->entries);

		entry->text = kt_list_keep(list, kt_format("%s:*", name));
		entry->kind = KT_ENTRY_GLOB;
		entry->name = "*";
		entry->exclude = *name == '!';
		kt_entry_set_module(entry, name + entry->exclude);
	}
	return list->entries.n > before ? 0 : kt_fail(EINVAL, "'%s' names no module", glob);
}
