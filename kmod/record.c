// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "counters.h"
#include "globals.h"
#include "held.h"
#include "locks.h"
#include "record.h"

static __always_inline struct kt_record *open_record(struct kt_cpu *cpu, struct kt_draft *draft,
						     u8 type, u8 flags, u32 item_bytes)
{
	const struct kt_globals *globals = READ_ONCE(cpu->session->globals);
	u32 locks = 0, lock_bytes = kt_locks_tracked(cpu) ? kt_held_look(&locks) : 0;
	u32 size = sizeof(struct kt_record) + kt_globals_bytes(globals) + lock_bytes + item_bytes;
	struct kt_record *rec;
	void *item;

	if (!kt_ring_reserve(cpu->head, size, flags & KT_RECF_TRIGGER, &draft->claim))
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
		kt_held_fill(item, locks);
		item += lock_bytes;
	}
	draft->items = item;
	return rec;
}

/* With interrupts off, so that readings rise from one record to the next. */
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
		draft->counters = item;
		draft->items = (void *)item + bytes;
	}
	raw_local_irq_restore(irqs);
	return rec;
}
NOKPROBE_SYMBOL(open_counted);

struct kt_record *kt_record_open(struct kt_cpu *cpu, struct kt_draft *draft, u8 type, u8 flags,
				 u32 item_bytes)
{
	const struct kt_counters *counters = READ_ONCE(cpu->session->counters);

	if (counters)
		return open_counted(cpu, draft, type, flags, item_bytes, counters);
	draft->counters = NULL;
	return open_record(cpu, draft, type, flags, item_bytes);
}
NOKPROBE_SYMBOL(kt_record_open);
