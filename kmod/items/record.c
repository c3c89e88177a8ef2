// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "items/counters.h"
#include "items/globals.h"
#include "items/held_locks.h"
#include "items/record.h"

/* This is out of line so that the common case saves fewer registers. */
static noinline bool reserve_slowly(struct kt_ring_head *ring, u32 size, bool urgent,
				    struct kt_claim *claim)
{
	return kt_ring_reserve(ring, size, urgent, claim);
}
NOKPROBE_SYMBOL(reserve_slowly);

static __always_inline struct kt_record *open_record(struct kt_cpu *cpu, struct kt_draft *draft,
						     u8 type, u8 flags, u32 item_bytes)
{
	const struct kt_globals *globals = READ_ONCE(cpu->items->globals);
	u32 locks = 0, lock_bytes = kt_gate_sees_every_task(cpu) ? kt_held_locks_look(&locks) : 0;
	u32 size = sizeof(struct kt_record) + kt_globals_bytes(globals) + lock_bytes + item_bytes;
	struct kt_record *rec;
	void *item;

	if (unlikely(!kt_ring_try_reserve(cpu->head, size, &draft->claim)) &&
	    !reserve_slowly(cpu->head, size, flags & KT_RECF_TRIGGER, &draft->claim))
		return NULL;
	rec = draft->claim.rec;
	rec->size = size;
	rec->type = type;
	rec->flags = flags;
	kt_record_set_task(rec, current);

	item = rec + 1;
	if (globals) {
		kt_globals_read(globals, item);
		item += kt_globals_bytes(globals);
	}
	if (lock_bytes) {
		kt_held_locks_fill(item, locks);
		item += lock_bytes;
	}
	draft->items = item;
	return rec;
}

/* Interrupts are off for this, so that readings rise from one record to the next. */
static noinline struct kt_record *open_counted(struct kt_cpu *cpu, struct kt_draft *draft, u8 type,
					       u8 flags, u32 item_bytes,
					       const struct kt_counters *counters)
{
	u32 bytes = kt_counters_bytes(counters);
	struct kt_record *rec;
	unsigned long irqs;

	raw_local_irq_save(irqs);
	rec = open_record(cpu, draft, type, flags, bytes + item_bytes);
	if (rec) {
		struct kt_item *item = draft->items;

		item->size = bytes;
		item->type = KT_ITEM_COUNTERS;
		item->count = counters->count;
		item->info = kt_counters_read(counters, item->value);
		draft->reading = item;
		draft->items = (void *)item + bytes;
	}
	raw_local_irq_restore(irqs);
	return rec;
}
NOKPROBE_SYMBOL(open_counted);

struct kt_record *kt_record_open(struct kt_cpu *cpu, struct kt_draft *draft, u8 type, u8 flags,
				 u32 item_bytes)
{
	const struct kt_counters *counters = READ_ONCE(cpu->items->counters);

	draft->counters = counters;
	if (counters)
		return open_counted(cpu, draft, type, flags, item_bytes, counters);
	return open_record(cpu, draft, type, flags, item_bytes);
}
NOKPROBE_SYMBOL(kt_record_open);
