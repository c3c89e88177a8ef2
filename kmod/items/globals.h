/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel variables that are read into every record. */
#ifndef KT_GLOBALS_H
#define KT_GLOBALS_H

#include <linux/compiler.h>

#include <ktracer.h>

/* A set is replaced whole. Only @info changes once the trace path can see it. */
struct kt_globals {
	u32 info;			/* for the item */
	u32 count;
	struct {
		const u64 *word;	/* the aligned word that holds the variable */
		u64 mask;
		u32 shift;
		u32 module;		/* its history id */
	} var[KT_MAX_GLOBALS];
	struct kt_layout *layout;
};

static __always_inline u32 kt_globals_bytes(const struct kt_globals *globals)
{
	return globals ? sizeof(struct kt_item) + globals->count * sizeof(u64) : 0;
}

static __always_inline void kt_globals_read(const struct kt_globals *globals, struct kt_item *item)
{
	u32 i, info = READ_ONCE(globals->info);

	item->size = kt_globals_bytes(globals);
	item->type = KT_ITEM_GLOBALS;
	item->count = globals->count;
	item->info = info;
	for (i = 0; i < globals->count; i++) {
		u64 word = KT_ITEM_VALID(info, i) ? READ_ONCE_NOCHECK(*globals->var[i].word) : 0;

		item->value[i] = word >> globals->var[i].shift & globals->var[i].mask;
	}
}

/* Checks @config's globals and makes a set of them: NULL if there are none, or an ERR_PTR. */
struct kt_globals *kt_globals_new(struct kt_config *config);
void kt_globals_free(struct kt_globals *globals);

/* Stops reading a module's variables. If it returns true, drain before the module goes. */
bool kt_globals_drop_module(struct kt_globals *globals, u32 module);
void kt_globals_get(const struct kt_globals *globals, struct kt_config *config);

#endif
