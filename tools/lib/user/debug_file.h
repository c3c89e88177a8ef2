/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the file that holds the symbols that were stripped from a program or a library. */
#ifndef KT_USER_DEBUG_FILE_H
#define KT_USER_DEBUG_FILE_H

#include <gelf.h>

#include "lib/base/util.h"

/*
 * Opens the debug file of @elf, which process @pid sees at @path, or returns NULL. The file is
 * found by its build id or by the name in .gnu_debuglink. The caller ends it and closes *@fd.
 */
Elf *kt_debug_file_open(Elf *elf, const char *path, u32 pid, int *fd);

#endif
