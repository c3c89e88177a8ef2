/* SPDX-License-Identifier: GPL-2.0-only */
/* What the readers of the different kinds of line share. */
#ifndef KT_LIST_READER_H
#define KT_LIST_READER_H

#include "lib/list/list.h"

#define KT_SEPARATORS	" ,;"
#define KT_QUOTES	"\"'`"
#define KT_DIGITS	"0123456789"

struct kt_reader {
	struct kt_list *list;
	const char *source;	/* The file's name, or NULL for the argument of an option. */
	u32 line;
	/* The line as it was written, and its neighbours, which are "" at the ends of the text. */
	const char *previous, *current, *next;
	const char *end;	/* The end of the text, in which each line ends with a NUL. */
};

/* Hands @string, which is from malloc(), to @list, and returns it. */
char *kt_list_keep(struct kt_list *list, char *string);

/* Adds the entry that is written from @start to @end. It may move at the next addition. */
struct kt_entry *kt_reader_add(struct kt_reader *reader, const char *start, const char *end);
/* Adds an entry that stands for the whole of the current line, which gave no function. */
struct kt_entry *kt_reader_add_line(struct kt_reader *reader);
/* If "[MODULE]" or "[MODULE BUILD-ID]" follows at @at, gives it to @entry. Returns the rest. */
const char *kt_reader_take_module(struct kt_reader *reader, struct kt_entry *entry, const char *at);
/* Marks @entry as pasted text, which gives a whole function and never a glob or an offset. */
void kt_reader_mark_pasted(struct kt_reader *reader, struct kt_entry *entry);

/* Whether the word from @start to @end is a count, a time or a percentage. */
bool kt_is_number(const char *start, const char *end);
bool kt_has_letter(const char *start, const char *end);

static inline const char *kt_skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

#endif
