/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a record with its items. All of this is for the trace path: it runs in any
 * context, with preemption off and without kt_lock.
 */
#ifndef KT_ITEMS_RECORD_H
#define KT_ITEMS_RECORD_H

#include "core/record.h"
#include "core/ring.h"
#include "items/counters.h"
#include "items/globals.h"
#include "items/held_locks.h"
#include "items/items.h"

/* A record between kt_record_open() and kt_record_close(). */
struct kt_draft {
	struct kt_claim claim;
	struct kt_item *items;			/* room for the caller's own */
	const struct kt_counters *counters;	/* NULL if the record has no counters */
	const struct kt_item *reading;		/* their KT_ITEM_COUNTERS */
};

struct kt_wanted_items {
	const struct kt_globals *globals;
	const struct kt_counters *counters;
	bool locks;
};

static __always_inline struct kt_wanted_items kt_wanted_items(const struct kt_cpu *cpu)
{
	return (struct kt_wanted_items){
		.globals = READ_ONCE(cpu->items->globals),
		.counters = READ_ONCE(cpu->items->counters),
		.locks = kt_gate_sees_every_task(cpu),
	};
}

/* As kt_ring_reserve(). The claim's record is NULL if it was dropped. */
struct kt_claim kt_record_reserve(struct kt_ring_head *ring, u32 size, bool urgent);

/* As kt_record_open(), for callers that are worth a version of their own. */
static __always_inline struct kt_record *kt_record_open_with(struct kt_cpu *cpu,
							     struct kt_draft *draft, u8 type,
							     u8 flags, u32 item_bytes,
							     struct kt_wanted_items items)
{
	u32 locks = 0, lock_bytes = items.locks ? kt_held_locks_look(&locks) : 0;
	u32 size = sizeof(struct kt_record) + kt_globals_bytes(items.globals) + lock_bytes +
		   kt_counters_bytes(items.counters) + item_bytes;
	unsigned long irqs = 0;
	struct kt_record *rec;
	void *item;

	/* This makes the readings rise from one record to the next. */
	if (items.counters)
		raw_local_irq_save(irqs);
	if (unlikely(!kt_ring_try_reserve(cpu->head, size, &draft->claim))) {
		draft->claim = kt_record_reserve(cpu->head, size, flags & KT_RECF_TRIGGER);
		if (!draft->claim.rec) {
			if (items.counters)
				raw_local_irq_restore(irqs);
			return NULL;
		}
	}
	rec = draft->claim.rec;
	rec->size = size;
	rec->type = type;
	rec->flags = flags;
	kt_record_set_task(rec, current);

	item = rec + 1;
	if (items.globals)
		item = kt_globals_fill(item, items.globals);
	if (lock_bytes)
		item = kt_held_locks_fill(item, locks);
	draft->counters = items.counters;
	draft->reading = item;
	if (items.counters) {
		item = kt_counters_fill(item, items.counters);
		raw_local_irq_restore(irqs);
	}
	draft->items = item;
	return rec;
}

/*
 * Reserves a record with @item_bytes for the caller's items. It fills in the size, type,
 * flags, time and task, and the items that the settings ask for; the caller sets every
 * other field. It returns NULL if the record was dropped, which has then been counted.
 */
struct kt_record *kt_record_open(struct kt_cpu *cpu, struct kt_draft *draft, u8 type, u8 flags,
				 u32 item_bytes);

static __always_inline void kt_record_close(struct kt_cpu *cpu, const struct kt_draft *draft)
{
	kt_ring_commit(cpu->head, &draft->claim);
}

#endif
