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

/* Whether BTF's function of the name that @function has could be @other, of the same stem. */
bool kt_symbol_is_rival(const struct kt_symbol *other, const struct kt_symbol *function);

/* Each tracepoint has a function that calls its handlers, and points name it by that. */
#define KT_ITERATOR_PREFIX	"__traceiter_"

/* The name of the tracepoint whose iterator @symbol is, or NULL. */
static inline const char *kt_tracepoint_name(const struct kt_symbol *symbol)
{
	const size_t bytes = strlen(KT_ITERATOR_PREFIX);

	return strncmp(symbol->name, KT_ITERATOR_PREFIX, bytes) ? NULL : symbol->name + bytes;
}

/* The same, if @address within @symbol is that of the tracepoint's point and events. */
static inline const char *kt_tracepoint_at(const struct kt_symbol *symbol, u64 address)
{
	return symbol && address == symbol->address + KT_EVENT_OFFSET ? kt_tracepoint_name(symbol) :
									NULL;
}

/* The name of a point that lies in @symbol, which may be NULL, without any offset. */
static inline const char *kt_point_name(const struct kt_symbol *symbol, const struct kt_point *point)
{
	return kt_tracepoint_at(symbol, point->address + point->offset) ?: symbol ? symbol->name : NULL;
}

/* Whether @symbol is a function, and not init code that has been freed. */
static inline bool kt_symbol_is_function(const struct kt_symbol *symbol)
{
	return (symbol->flags & (KT_SYM_TEXT | KT_SYM_INIT)) == KT_SYM_TEXT;
}

#endif
