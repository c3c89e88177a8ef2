/* SPDX-License-Identifier: GPL-2.0-only */
/* One entry of a function list. */
#ifndef KT_LIST_ENTRY_H
#define KT_LIST_ENTRY_H

#include "lib/base/util.h"

enum kt_entry_kind {
	KT_ENTRY_NAME,
	KT_ENTRY_GLOB,
	KT_ENTRY_ADDRESS,
	KT_ENTRY_INVALID,	/* skipped when resolved, for the reason in ->problem */
};

struct kt_entry {
	const char *text;	/* for messages */
	const char *source;	/* the file's name; NULL if it came from no file */
	u32 line;		/* from 1; 0 if it came from no file */
	enum kt_entry_kind kind;
	const char *name;	/* or the glob */
	const char *module;	/* a name or a glob; NULL for any */
	const char *problem;
	u64 address;		/* with a name: where a kallsyms line had it */
	u32 offset;
	u32 ordinal;		/* the N of name@N; 0 for all */
	u32 flags;		/* KT_POINTF_*, from %return, %stop and %slow */
	u64 slow_ns;
	bool exclude;
	bool symbol_line;	/* of kallsyms or the like, whose @address may read as 0 */
	bool optional;		/* of a built-in set: matching nothing is no fault */
};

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
