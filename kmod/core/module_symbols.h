/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the symbols of every loaded module in the history, with the times that it came and went. */
#ifndef KT_MODULE_SYMBOLS_H
#define KT_MODULE_SYMBOLS_H

#include <linux/module.h>

#include <ktracer.h>

/* Tells one build of a module from another. */
struct kt_build {
	bool known;
	u32 id[5];		/* the linker's SHA-1 */
};

/* A build that is not known is taken to be like no other, and unlike itself. */
static inline bool kt_builds_are_equal(const struct kt_build *a, const struct kt_build *b)
{
	return a->known && b->known && !memcmp(a->id, b->id, sizeof(a->id));
}

/* The caller passes on every module notification from before the scan until it forgets all. */
int kt_modules_scan(void);
void kt_modules_changed(struct module *mod, enum module_state state);
void kt_modules_forget_all(void);

/* Returns the id of the module's history entry, or 0 if it has none. */
u32 kt_modules_id(const struct module *mod);
/* These two return NULL if there is no such entry. */
const struct kt_history_module *kt_modules_entry(const struct module *mod);
const struct module *kt_modules_by_id(u32 id);

void kt_modules_build(const struct module *mod, struct kt_build *build);

/*
 * Sets @id to that of the module that holds @address, or to 0.
 * Returns KT_POINT_LISTED, or the reason why no point may be there.
 */
u32 kt_modules_place(unsigned long address, u32 *id);

#endif
