/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of an ELF program or library, and the debug file that may list more. */
#ifndef KT_USER_FUNCTIONS_H
#define KT_USER_FUNCTIONS_H

#include <gelf.h>

#include "lib/base/util.h"

struct kt_function {
	u64 address, bytes;
	const char *name;	/* lasts as long as its Elf */
	u32 rank;		/* of several names, the lowest is shown */
	u32 number;		/* the caller's; 0 at first */
};

/* Zero it to start, and free(functions.at) to end. */
struct kt_functions {
	struct kt_function *at;
	size_t n, cap;
};

/* From the section of @type, SHT_SYMTAB or SHT_DYNSYM. False if there is none. */
bool kt_functions_read(struct kt_functions *functions, Elf *elf, u32 type);
struct kt_function *kt_functions_find(const struct kt_functions *functions, u64 address);

/*
 * The file with @elf's build id under .build-id/ in $KTRACER_DEBUG_DIR or
 * /usr/lib/debug, or NULL. The caller ends it, and closes *@fd.
 */
Elf *kt_debug_file_open(Elf *elf, int *fd);

#endif
