/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines, from the debug information in a vmlinux or a module file. */
#ifndef KT_SYM_LINES_H
#define KT_SYM_LINES_H

#include "lib/base/util.h"

/* @path is not read until the first lookup. */
struct kt_lines *kt_lines_new(const char *path);
void kt_lines_free(struct kt_lines *lines);

/* The file's section number @index lay at @address in the traced kernel. */
void kt_lines_place(struct kt_lines *lines, size_t index, u64 address, u64 bytes);

/* "file:line", which lasts as long as @lines and is shared by equal answers; or NULL. */
const char *kt_lines_find(struct kt_lines *lines, u64 address);

#endif
