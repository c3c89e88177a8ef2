// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call may return on another CPU, so the pool is shared. But each task starts its search
 * at a place of its own, and so tends to reuse one slot.
 *
 * Some calls never return. When a search finds no free slot it takes the oldest, and if
 * that call does return after all, its values are unknown.
 */
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/vmalloc.h>

#include "items/held_values.h"
#include "items/values.h"

#define NR_SLOTS	BIT(KT_HELD_VALUES_BITS)
#define SEARCHED	16

/* Any other owner is a call, whose values lie there untouched. */
enum { FREE, IN_USE };

struct slot {
	u64 owner;
	u64 entry_time;
	u64 item[KT_MAX_VALUES_BYTES / sizeof(u64)];
} ____cacheline_aligned;

static struct slot *slots __read_mostly;

int kt_held_values_prepare(void)
{
	/* The zeros before the pointer. Partner: the trace path's dependent loads. */
	smp_store_release(&slots, slots ?: vzalloc(NR_SLOTS * sizeof(*slots)));
	return slots ? 0 : -ENOMEM;
}

void kt_held_values_exit(void)
{
	vfree(slots);
}

static __always_inline u64 owner_for(u64 entry_time)
{
	return (entry_time << 2 ^ (unsigned long)current) | 2;
}

static __always_inline struct slot *claim(struct slot *pool)
{
	u32 first = hash_ptr(current, KT_HELD_VALUES_BITS);
	struct slot *oldest = NULL;
	u64 oldest_owner = FREE;

	for (u32 i = first; i < first + SEARCHED; i++) {
		struct slot *slot = &pool[i % NR_SLOTS];
		u64 owner = READ_ONCE(slot->owner);

		if (owner == FREE && cmpxchg_acquire(&slot->owner, FREE, IN_USE) == FREE)
			return slot;
		if (owner > IN_USE &&
		    (!oldest || READ_ONCE(slot->entry_time) < READ_ONCE(oldest->entry_time))) {
			oldest = slot;
			oldest_owner = owner;
		}
	}
	if (oldest && cmpxchg_acquire(&oldest->owner, oldest_owner, IN_USE) == oldest_owner)
		return oldest;
	return NULL;
}

u32 kt_held_values_put(const struct kt_item *item, u64 entry_time)
{
	struct slot *pool = READ_ONCE(slots), *slot = pool ? claim(pool) : NULL;

	if (!slot)
		return 0;
	WRITE_ONCE(slot->entry_time, entry_time);
	kt_item_copy(slot->item, item);
	/* The values before their owner. Partner: whoever sets IN_USE next. */
	smp_store_release(&slot->owner, owner_for(entry_time));
	return slot - pool;
}
NOKPROBE_SYMBOL(kt_held_values_put);

bool kt_held_values_take(u32 place, u64 entry_time, struct kt_item *item)
{
	struct slot *pool = READ_ONCE(slots);
	u64 owner = owner_for(entry_time);

	if (!pool || cmpxchg_acquire(&pool[place].owner, owner, IN_USE) != owner)
		return false;
	if (item)
		kt_item_copy(item, (struct kt_item *)pool[place].item);
	/* Our reading before the next writing. Partner: claim(). */
	smp_store_release(&pool[place].owner, FREE);
	return true;
}
NOKPROBE_SYMBOL(kt_held_values_take);
