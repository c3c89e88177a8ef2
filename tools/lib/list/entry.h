/* SPDX-License-Identifier: GPL-2.0-only */
/* One entry of a function list. */
#ifndef KT_LIST_ENTRY_H
#define KT_LIST_ENTRY_H

#include "lib/base/util.h"

#define KT_MAX_NAME	512	/* The kernel's own limit on the length of a symbol. */
#define KT_BAD_DURATION	"a duration is a number with ns, us, ms or s, of at most a day"
#define KT_BAD_DEPTH	"a depth is a number from 0 to 250"
#define KT_HEX_DIGITS	"0123456789abcdefABCDEF"

enum kt_entry_kind {
	KT_ENTRY_NAME,
	KT_ENTRY_GLOB,
	KT_ENTRY_ADDRESS,
	KT_ENTRY_INVALID,	/* It is skipped, for the reason in ->problem. */
	KT_ENTRY_TEXT,		/* It stands for a line in which the reader found no function. */
};

struct kt_entry {
	const char *text;	/* The entry as it was written, for messages. */
	const char *source;	/* The file's name, or NULL if it came from no file. */
	const char *line_text;	/* Its whole line, for messages. */
	u32 line;		/* Counted from 1, or 0 if it came from no file. */
	enum kt_entry_kind kind;
	const char *name;	/* A name or a glob. */
	const char *module;	/* A name or a glob, or NULL for any module. */
	const char *problem;
	const char *probe;	/* The whole of the probe that it starts, or NULL. */
	u64 address;		/* With a name, the address that a line of kallsyms gave it. */
	u32 offset;
	u32 ordinal;		/* The N of name@N, or 0 for all functions of that name. */
	u32 flags;		/* KT_POINTF_*, from its % endings. */
	u64 slow_ns;
	bool says_return;	/* It has %return itself, and not just an ending that implies it. */
	bool exclude;
	bool optional;		/* It is part of a built-in set, and need not match anything. */

	/* Where the reader found it. */
	bool pasted;		/* It stood as a frame, a call or a cell, so it is not prose. */
	bool tentative;		/* It may be no kernel function, and then gets no message. */
	bool needs_caller;	/* It counts only if the frame before it is a kernel function. */
	bool symbol_line;	/* It is a line of kallsyms or nm, whose @address may be 0. */
	bool after_blank;	/* Only blanks separate it from the word before it. */
};

/* Fills @entry from @word. The word is cut up, and the entry points into it. */
void kt_entry_parse(struct kt_entry *entry, char *word);
/* Makes @entry stop tracing at a call longer than @duration. Returns false if that is bad. */
bool kt_entry_set_slow(struct kt_entry *entry, const char *duration);
/* Sets *@flags to the KT_POINTF_DEPTH() of the number in @text. Returns false if that is bad. */
bool kt_parse_depth(const char *text, u32 *flags);
/* Limits @entry to @module, which may be a file's name. It is cut up as a word is. */
void kt_entry_set_module(struct kt_entry *entry, char *module);
void kt_entry_set_invalid(struct kt_entry *entry, const char *problem);

/* Whether @entry is written as a word of a sentence could be, such as "schedule". */
bool kt_entry_is_plain_word(const struct kt_entry *entry);

/* If the text from @start to @end ends in a kernel frame's +0xOFFSET/0xSIZE, gives the '+'. */
const char *kt_frame_suffix(const char *start, const char *end);

extern const bool kt_name_chars[256];

/* Gives the end of the run of characters that a symbol's name can have. */
static inline char *kt_name_end(const char *at)
{
	while (kt_name_chars[(u8)*at])
		at++;
	return (char *)at;
}

#endif
