/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of an ELF program or library. */
#ifndef KT_USER_FUNCTIONS_H
#define KT_USER_FUNCTIONS_H

#include <gelf.h>

#include "lib/base/map.h"

struct kt_function {
	u64 address, bytes;
	const char *name;	/* lasts as long as its Elf */
	u32 rank;		/* of several names, the lowest is shown */
	u32 number;		/* the caller's; 0 at first */
	bool stub;		/* The linker made it, and it only jumps to another function. */
};

/* Zero it to start. */
struct kt_functions {
	struct kt_function *at;
	size_t n, cap;
	struct kt_dict names;	/* The names that no Elf holds. */
};

void kt_functions_free(struct kt_functions *functions);

/* From the section of @type, SHT_SYMTAB or SHT_DYNSYM. False if there is none. */
bool kt_functions_read(struct kt_functions *functions, Elf *elf, u32 type);
/* The same from the compressed symbols that Fedora and Android keep in .gnu_debugdata. */
bool kt_functions_read_embedded(struct kt_functions *functions, Elf *elf, int fd);
void kt_functions_sort(struct kt_functions *functions);
/* They must be sorted, as the functions above leave them. */
struct kt_function *kt_functions_find(const struct kt_functions *functions, u64 address);

/* The section called @name, or NULL if there is none or it has no contents. @elf may be NULL. */
Elf_Scn *kt_elf_section(Elf *elf, const char *name);

#endif
