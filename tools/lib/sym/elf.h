/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbols from a vmlinux or a module file. */
#ifndef KT_SYM_ELF_H
#define KT_SYM_ELF_H

#include "lib/sym/symtab.h"

/* How a file lies in the traced kernel. */
struct kt_elf_match {
	const struct kt_image *image;	/* the latest, if a module was loaded several times */
	u64 text_bias;			/* a traced address in .text, less the file's */
};

/*
 * Gives the images that @path was built as the file's symbols, sizes and lines.
 * ENOEXEC, and no change, unless the build ids are known and equal. Symbols
 * found earlier stay valid, but lookups no longer give them. @match may be NULL.
 */
int kt_symtab_apply_elf(struct kt_symtab *symtab, const char *path, struct kt_elf_match *match);

#endif
