/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the symbols of every loaded module in the history, with the times that it came and went. */
#ifndef KT_MODULE_SYMBOLS_H
#define KT_MODULE_SYMBOLS_H

#include <linux/module.h>

/* The caller passes on every module notification from before the scan until it forgets all. */
int kt_modules_scan(void);
void kt_modules_changed(struct module *mod, enum module_state state);
void kt_modules_forget_all(void);

/* Returns the id of the module's history entry, or 0 if it has none. */
u32 kt_modules_id(const struct module *mod);

/*
 * Sets @id to that of the module that holds @address, or to 0.
 * Returns KT_POINT_LISTED, or the reason why no point may be there.
 */
u32 kt_modules_place(unsigned long address, u32 *id);

#endif
