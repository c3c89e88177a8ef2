/* SPDX-License-Identifier: GPL-2.0-only */
/* A ring's accounts, kept from any CPU while its writer runs. Compiles in user space too. */
#ifndef KT_RING_ACCOUNT_H
#define KT_RING_ACCOUNT_H

#include "ring_write.h"

/* A reader is done with the records before @index, which is not trusted. One caller at a time. */
static inline int kt_ring_consume(struct kt_ring_head *ring, u64 index)
{
	u64 floor = ring->floor_block, closed;
	struct kt_ring_view view;

	kt_ring_look(ring, &view);
	if (index < ring->streamed || index > view.written - view.in_flight)
		return -EINVAL;

	closed = view.in_flight ? view.stable_block : view.head_block;
	while (floor < closed && kt_ring_block(ring, floor)->end_index <= index)
		floor++;
	/* Partner: kt_ring_account(). */
	smp_store_release(&ring->streamed, index);
	/* The reader's loads, then the writer's reuse. Partner: kt_ring_may_enter(). */
	smp_store_release(&ring->floor_block, floor);
	return 0;
}

static inline void kt_ring_account(const struct kt_ring_head *ring, struct kt_cpu_status *status)
{
	/* Before the look, so that it is no more than was written. Partner: kt_ring_consume(). */
	u64 streamed = smp_load_acquire(&ring->streamed);
	struct kt_ring_view view;
	u64 first_kept;

	do {
		kt_ring_look(ring, &view);
		first_kept = READ_ONCE(kt_ring_block(ring, view.oldest_block)->first_index);
	} while (!kt_ring_still_holds(ring, view.oldest_block));
	if (first_kept < streamed)
		first_kept = streamed;

	status->capacity = (ring->nr_blocks - KT_SPARE_BLOCKS) * KT_RECORDS_PER_BLOCK;
	status->kept = view.written - first_kept;
	status->streamed = streamed;
	status->overwritten = first_kept - streamed;
	status->dropped = READ_ONCE(ring->dropped);
	status->records = view.written + status->dropped;
}

#endif
