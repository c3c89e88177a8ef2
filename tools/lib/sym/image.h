/* SPDX-License-Identifier: GPL-2.0-only */
/* For the code that builds images from kallsyms, history entries and ELF files. */
#ifndef KT_SYM_IMAGE_H
#define KT_SYM_IMAGE_H

#include "lib/sym/symtab.h"

/* A time before any record, at which the core kernel's init sections count as freed. */
#define KT_TIME_BOOT	1

enum kt_symbol_role {
	KT_ROLE_NAME,		/* names what lies at its address */
	KT_ROLE_BOUNDARY,	/* names nothing, but ends the symbol before it */
	KT_ROLE_NONE,		/* a label, a mapping symbol or a per-CPU offset */
};

enum kt_symbol_role kt_symbol_role(u64 address, const char *name);

/* Sorts by address. Aliases keep their order. */
void kt_symbols_sort(struct kt_symbol *symbols, size_t count);
/* Points the symbols at copies of their names, and gives the memory that holds those. */
char *kt_symbols_copy_names(struct kt_symbol *symbols, size_t count);

/* Takes over @symbols and @strings, from malloc(), in place of the symbols of @image. */
void kt_symtab_replace(struct kt_symtab *symtab, struct kt_image *image,
		       struct kt_symbol *symbols, size_t count, char *strings);

/* Looks for the build id in untrusted ELF notes, and gives its length, or 0. */
u32 kt_build_id_parse(const void *notes, size_t bytes, u8 id[KT_BUILD_ID_MAX]);

#endif
