/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds symbols by stem, the part of a name before its first dot, which clones share. */
#ifndef KT_SYM_NAMES_H
#define KT_SYM_NAMES_H

#include "lib/sym/symtab.h"

struct kt_name_cursor {
	const struct kt_name_node *node;
	const char *name;
	size_t stem_bytes;
	u32 hash;
};

struct kt_name_cursor kt_name_first(struct kt_symtab *symtab, const char *name);
const struct kt_symbol *kt_name_next(struct kt_name_cursor *cursor);

/* Every symbol with the stem of @name, image by image, unloaded ones included. */
#define kt_symtab_each_stem(sym, symtab, name) \
	for (struct kt_name_cursor cursor_ = kt_name_first(symtab, name); \
	     ((sym) = kt_name_next(&cursor_));)

/* Whether @suffix, from the dot on, marks a whole copy of a function that the compiler made. */
bool kt_is_clone_suffix(const char *suffix);

/* Whether @symbol is a function, and not init code that has been freed. */
static inline bool kt_symbol_is_function(const struct kt_symbol *symbol)
{
	return (symbol->flags & (KT_SYM_TEXT | KT_SYM_INIT)) == KT_SYM_TEXT;
}

#endif
