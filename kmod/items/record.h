/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a record with its items. All of this is for the trace path: it runs in any
 * context, with preemption off and without kt_lock.
 */
#ifndef KT_ITEMS_RECORD_H
#define KT_ITEMS_RECORD_H

#include "core/record.h"
#include "core/ring.h"
#include "items/items.h"

/* A record between kt_record_open() and kt_record_close(). */
struct kt_draft {
	struct kt_claim claim;
	struct kt_item *items;			/* room for the caller's own */
	const struct kt_counters *counters;	/* NULL if the record has no counters */
	const struct kt_item *reading;		/* their KT_ITEM_COUNTERS */
};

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
