/* SPDX-License-Identifier: GPL-2.0-only */
/* Other modules: their symbols go into the history, and their points go when they do. */
#ifndef KT_MODULES_H
#define KT_MODULES_H

#include <linux/types.h>

/* These two are called without kt_lock. */
int kt_modules_init(void);
void kt_modules_exit(void);

/*
 * Sets @id to the history id of the module that holds @address, or to 0.
 * Gives KT_POINT_LISTED, or the reason why no point may be there.
 */
u32 kt_modules_place(unsigned long address, u32 *id);

#endif
