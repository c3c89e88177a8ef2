/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's ring writer, compiled for user space. Signal handlers nest as interrupts do. */
#ifndef KT_NATIVE_RING_H
#define KT_NATIVE_RING_H

#include "lib/base/barrier.h"
#include "lib/base/util.h"

#undef PAGE_SIZE
#define PAGE_SIZE	4096UL
#define barrier()	__atomic_signal_fence(__ATOMIC_SEQ_CST)

#ifdef __x86_64__
#include "../../kmod/arch/x86_local.h"
#define kt_cycles()			kt_tsc()
#else
/* The kernel's own atomics serve the module here. */
#define kt_cycles()			kt_now_ns()
#define kt_local_cmpxchg(word, old, new) __sync_bool_compare_and_swap(word, old, new)
#define kt_local_inc(word)		__sync_fetch_and_add(word, 1)
#endif
#include "../../kmod/core/ring_account.h"

#define NATIVE_DEFAULT_BLOCKS (KT_DEFAULT_RING_RECORDS / KT_RECORDS_PER_BLOCK + 1 + KT_SPARE_BLOCKS)

static inline size_t native_ring_bytes(u32 nr_blocks)
{
	return KT_RING_DATA_OFFSET + (size_t)nr_blocks * KT_BLOCK_SIZE;
}

/* From malloc(). */
static inline struct kt_ring_head *native_ring_new(u32 nr_blocks, bool linear)
{
	size_t bytes = native_ring_bytes(nr_blocks);
	struct kt_ring_head *ring = aligned_alloc(PAGE_SIZE, bytes);

	if (!ring)
		abort();
	memset(ring, 0, bytes);
	ring->nr_blocks = nr_blocks;
	ring->data_offset = KT_RING_DATA_OFFSET;
	ring->linear = linear;
	kt_ring_reset(ring);
	return ring;
}

#endif
