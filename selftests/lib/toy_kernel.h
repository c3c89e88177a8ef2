/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up kernel, for tests of symbols and function lists that need no guest. */
#ifndef KT_SELFTESTS_TOY_KERNEL_H
#define KT_SELFTESTS_TOY_KERNEL_H

#include "lib/list/list.h"

#define TOY_TEXT	0xffffffff81000000ULL
#define TOY_MODULES	0xffffffffc0000000ULL
/* Where toy_boot_with() puts its functions, and how long each is. */
#define TOY_MORE_TEXT	(TOY_TEXT + 0x10000)
#define TOY_MORE_BYTES	0x100

struct toy_kernel {
	struct kt_symtab symtab;
	struct kt_resolver resolver;
	/* Of the last list: */
	struct kt_list list;
	struct kt_resolved resolved;
	int err;
	char points[4096];
};

void toy_boot(struct toy_kernel *toy);
/* The same, with @count more functions at the end of the core kernel. */
void toy_boot_with(struct toy_kernel *toy, const char * const *functions, size_t count);
/* As after a reboot: the core kernel has moved, and two modules have changed places. */
void toy_reboot(struct toy_kernel *toy);
void toy_free(struct toy_kernel *toy);

/* Each gives the spellings of the points, with spaces between. The list is named "list". */
const char *toy_resolve_list(struct toy_kernel *toy);
const char *toy_resolve_bytes(struct toy_kernel *toy, const void *data, size_t bytes);
const char *toy_resolve(struct toy_kernel *toy, const char *text);
/* Picks from the points of the list @listed. */
const char *toy_match(struct toy_kernel *toy, const char *listed, const char *entry);

#endif
