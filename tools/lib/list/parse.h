/* SPDX-License-Identifier: GPL-2.0-only */
/* Between the stages of reading a list: bytes to text, text to words, a word to an entry. */
#ifndef KT_LIST_PARSE_H
#define KT_LIST_PARSE_H

#include "lib/list/list.h"

/* A new string with \n line ends and no white space but ' ', or an error if @data is not text. */
int kt_list_decode(const char *source, const void *data, size_t bytes, char **text);

/* Fills @entry from @word, which it cuts up and points into. */
void kt_entry_parse(struct kt_entry *entry, char *word);
/* Makes @entry stop tracing at a call longer than @duration. False if that is bad. */
bool kt_entry_set_slow(struct kt_entry *entry, const char *duration);
/* @module as people write it, to be cut up likewise. */
void kt_entry_set_module(struct kt_entry *entry, char *module);

/* Whether the @bytes at @word end in +0xOFFSET/0xSIZE, as a frame of a stack trace does. */
bool kt_is_frame(const char *word, size_t bytes);

extern const bool kt_name_chars[256];

/* The end of the run of characters that a symbol's name can have. */
static inline char *kt_name_end(const char *at)
{
	while (kt_name_chars[(u8)*at])
		at++;
	return (char *)at;
}

#define KT_MAX_NAME	512	/* the kernel's own limit */
#define KT_BAD_DURATION	"a duration is a number with ns, us, ms or s, of at most a day"
#define KT_HEX_DIGITS	"0123456789abcdefABCDEF"

#endif
