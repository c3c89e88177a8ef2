/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel variables that are read into every record. */
#ifndef KT_GLOBALS_H
#define KT_GLOBALS_H

#include "core/record.h"
#include "core/ring.h"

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
	/* The trampoline wants these worked out, for an entry that has this item alone. */
	u64 cursor_step;
	u32 record_head;
	u16 room;
	struct {
		const u64 *word;	/* the aligned word that holds the variable */
		u64 mask;
		u32 shift;
		u32 module;		/* its history id */
	} var[KT_MAX_GLOBALS];
	struct kt_layout *layout;
};

#define KT_GLOBALS_INIT(item_type, n) {								\
	.bytes = KT_ITEM_BYTES(n),								\
	.type = item_type,									\
	.count = n,										\
	.cursor_step = KT_CURSOR_RECORD + sizeof(struct kt_record) + KT_ITEM_BYTES(n),		\
	.record_head = KT_RECORD_HEAD(KT_REC_ENTRY, sizeof(struct kt_record) + KT_ITEM_BYTES(n), 0), \
	.room = KT_CURSOR_SEALED - sizeof(struct kt_record) - KT_ITEM_BYTES(n),			\
}

static __always_inline u32 kt_globals_bytes(const struct kt_globals *globals)
{
	return globals ? globals->bytes : 0;
}

/* Returns the end of the item. */
static __always_inline void *kt_globals_fill(struct kt_item *item, const struct kt_globals *globals)
{
	u32 count = globals->count;

	for (u32 i = 0; i < count; i++) {
		u64 word = READ_ONCE_NOCHECK(*READ_ONCE(globals->var[i].word));

		item->value[i] = word >> globals->var[i].shift & globals->var[i].mask;
	}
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
