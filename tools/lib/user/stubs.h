/* SPDX-License-Identifier: GPL-2.0-only */
/* The stubs through which a program calls other objects. No symbol table lists them. */
#ifndef KT_USER_STUBS_H
#define KT_USER_STUBS_H

#include "lib/user/functions.h"

/* Adds each stub of @elf as NAME@plt. Call it once the other functions have been read. */
void kt_functions_add_stubs(struct kt_functions *functions, Elf *elf);

#endif
