/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbols from a vmlinux or a module file. */
#ifndef KT_SYM_ELF_H
#define KT_SYM_ELF_H

#include "lib/sym/symtab.h"

/*
 * Gives the images that @path was built as the file's symbols, sizes and lines.
 * ENOEXEC, and no change, unless the build ids are known and equal. Symbols
 * found earlier stay valid, but lookups no longer give them.
 */
int kt_symtab_apply_elf(struct kt_symtab *symtab, const char *path);

#endif
