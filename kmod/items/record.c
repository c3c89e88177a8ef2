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

struct kt_record *kt_record_open(struct kt_cpu *cpu, struct kt_draft *draft, u8 type, u8 flags,
				 u32 item_bytes)
{
	const struct kt_globals *globals = READ_ONCE(cpu->items->globals);
	const struct kt_counters *counters = READ_ONCE(cpu->items->counters);
	u32 locks = 0, lock_bytes = kt_gate_sees_every_task(cpu) ? kt_held_locks_look(&locks) : 0;
	u32 size = sizeof(struct kt_record) + kt_globals_bytes(globals) + lock_bytes +
		   kt_counters_bytes(counters) + item_bytes;
	struct kt_record *rec = NULL;
	unsigned long irqs = 0;
	void *item;

	/* This makes the readings rise from one record to the next. */
	if (counters)
		raw_local_irq_save(irqs);
	if (unlikely(!kt_ring_try_reserve(cpu->head, size, &draft->claim)) &&
	    !reserve_slowly(cpu->head, size, flags & KT_RECF_TRIGGER, &draft->claim))
		goto out;
	rec = draft->claim.rec;
	rec->size = size;
	rec->type = type;
	rec->flags = flags;
	kt_record_set_task(rec, current);

	item = rec + 1;
	if (globals)
		item = kt_globals_fill(item, globals);
	if (lock_bytes)
		item = kt_held_locks_fill(item, locks);
	draft->counters = counters;
	draft->reading = item;
	draft->items = counters ? kt_counters_fill(item, counters) : item;
out:
	if (counters)
		raw_local_irq_restore(irqs);
	return rec;
}
NOKPROBE_SYMBOL(kt_record_open);
