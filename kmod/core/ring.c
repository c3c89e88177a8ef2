// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/ring.h"

size_t kt_ring_bytes(u32 records)
{
	return KT_RING_DATA_OFFSET + (size_t)kt_ring_blocks_for(records) * KT_BLOCK_SIZE;
}

struct kt_ring *kt_ring_new(unsigned int cpu, u32 records)
{
	/* Fail, rather than set the OOM killer on the benchmark. */
	const gfp_t gfp = GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	unsigned long nr_pages = kt_ring_bytes(records) >> PAGE_SHIFT;
	int node = cpu_to_node(cpu);
	struct kt_ring *ring;

	ring = kvzalloc(struct_size(ring, pages, nr_pages), GFP_KERNEL);
	if (!ring)
		return NULL;
	if (node != NUMA_NO_NODE && !node_online(node))
		node = NUMA_NO_NODE;

	for (; ring->nr_pages < nr_pages; ring->nr_pages++) {
		if (fatal_signal_pending(current))
			goto free_ring;
		ring->pages[ring->nr_pages] = alloc_pages_node(node, gfp, 0);
		if (!ring->pages[ring->nr_pages])
			goto free_ring;
		cond_resched();
	}
	ring->head = vmap(ring->pages, nr_pages, VM_MAP, PAGE_KERNEL);
	if (!ring->head)
		goto free_ring;

	ring->head->cpu = cpu;
	ring->head->nr_blocks = kt_ring_blocks_for(records);
	ring->head->data_offset = KT_RING_DATA_OFFSET;
	kt_ring_reset(ring->head);
	return ring;

free_ring:
	kt_ring_free(ring);
	return NULL;
}

/* A reader's mapping holds its own references, and keeps the pages until it goes. */
void kt_ring_free(struct kt_ring *ring)
{
	if (!ring)
		return;
	if (ring->head) {
		WRITE_ONCE(ring->head->generation, ring->head->generation + 1);
		vunmap(ring->head);
	}
	while (ring->nr_pages) {
		put_page(ring->pages[--ring->nr_pages]);
		cond_resched();
	}
	kvfree(ring);
}

void kt_ring_clear(struct kt_ring *ring)
{
	struct kt_ring_head *head = ring->head;
	struct kt_ring_view view;
	u64 block;

	kt_ring_look(head, &view);
	if (!view.written && !head->dropped)
		return;

	WRITE_ONCE(head->generation, head->generation + 1);
	/* Partner of both: the reader's check of the generation, after it has copied. */
	smp_wmb();
	/* Indexes start over, so old commit marks would pass for new ones in a crash dump. */
	for (block = 0; block <= view.head_block && block < head->nr_blocks; block++) {
		memset(kt_ring_block(head, block), 0, KT_BLOCK_SIZE);
		cond_resched();
	}
	kt_ring_reset(head);
	/* As above. */
	smp_store_release(&head->generation, head->generation + 1);
}
