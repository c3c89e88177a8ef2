/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel variables that are read into every record. */
#ifndef KT_GLOBALS_H
#define KT_GLOBALS_H

#include <linux/compiler.h>

#include <ktracer.h>

/* A set is replaced whole. Once the trace path can see it, it changes only to drop a module. */
struct kt_globals {
	union {				/* the start of the item, as in struct kt_item */
		struct {
			u16 bytes;
			u8 type, count;
			u32 info;
		};
		u64 head;
	};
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
	return globals ? globals->bytes : 0;
}

static __always_inline u64 kt_global_read(const struct kt_globals *globals, int i)
{
	const u64 *word = READ_ONCE(globals->var[i].word);

	return READ_ONCE_NOCHECK(*word) >> globals->var[i].shift & globals->var[i].mask;
}

/* Returns the end of the item. */
static __always_inline void *kt_globals_fill(struct kt_item *item, const struct kt_globals *globals)
{
	u32 count = globals->count;

	static_assert(KT_MAX_GLOBALS == 4);
	item->value[0] = kt_global_read(globals, 0);
	if (count > 1)
		item->value[1] = kt_global_read(globals, 1);
	if (count > 2)
		item->value[2] = kt_global_read(globals, 2);
	if (count > 3)
		item->value[3] = kt_global_read(globals, 3);
	/* Partner: kt_globals_drop_module(). */
	smp_rmb();
	*(u64 *)item = READ_ONCE(globals->head);
	return item->value + count;
}

/* Checks @config's globals and makes a set of them: NULL if there are none, or an ERR_PTR. */
struct kt_globals *kt_globals_new(struct kt_config *config);
void kt_globals_free(struct kt_globals *globals);

/* Stops reading a module's variables. If it returns true, drain before the module goes. */
bool kt_globals_drop_module(struct kt_globals *globals, u32 module);
void kt_globals_get(const struct kt_globals *globals, struct kt_config *config);

#endif
