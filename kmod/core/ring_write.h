/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The writer's side of a ring; ktracer_ring.h explains the protocol. Any
 * context up to NMI, on the ring's own CPU, with preemption off.
 *
 * The tests and benchmarks compile this in user space too, so it includes no
 * kernel header. The includer supplies PAGE_SIZE, the barriers, and arch.h's
 * kt_cycles(), kt_local_cmpxchg() and kt_local_inc().
 */
#ifndef KT_RING_WRITE_H
#define KT_RING_WRITE_H

#include <ktracer_ring.h>

#define KT_RING_DATA_OFFSET	PAGE_SIZE

/* Bytes of the ring that are the writer's until kt_ring_commit(). */
struct kt_claim {
	struct kt_record *rec;
	u64 cursor;		/* as this record left it */
};

static inline void kt_block_open(struct kt_ring_head *ring, u64 number, u64 index, u64 dropped)
{
	struct kt_block *block = kt_ring_block(ring, number);

	/* Not ->end_index: a writer above us may have closed the block already. */
	block->magic = KT_BLOCK_MAGIC;
	block->header_size = sizeof(*block);
	block->cpu = ring->cpu;
	block->number = number;
	block->first_index = index;
	block->first_seq = index + dropped;
}

/* Makes an empty ring of a head with its constants set. No writer may be running. */
static inline void kt_ring_reset(struct kt_ring_head *ring)
{
	ring->streamed = 0;
	ring->floor_block = 0;
	ring->cursor = sizeof(struct kt_block);
	ring->commits = 0;
	ring->dropped = 0;
	ring->stable_block = 0;
	kt_block_open(ring, 0, 0, 0);
}

/*
 * Moves the cursor from @old to the end of a record at @offset. The clock is
 * read between the two, so any writer that stamps a later time first makes
 * this one try again, and times never go backwards in a ring.
 */
static __always_inline bool kt_ring_claim(struct kt_ring_head *ring, u64 old, u64 start, u32 size,
					  struct kt_claim *claim)
{
	u64 time = kt_cycles();

	claim->cursor = start + KT_CURSOR_RECORD + size;
	if (unlikely(!kt_local_cmpxchg(&ring->cursor, old, claim->cursor)))
		return false;
	claim->rec = (void *)((char *)ring + KT_RING_DATA_OFFSET + (u32)start);
	claim->rec->time = time;
	return true;
}

static __always_inline bool kt_cursor_has_room(u64 cursor, u32 size)
{
	return (u16)cursor < (u16)(KT_CURSOR_SEALED - size);
}

/* The common case alone. If it fails nothing has changed; call kt_ring_reserve(). */
static __always_inline bool kt_ring_try_reserve(struct kt_ring_head *ring, u32 size,
						struct kt_claim *claim)
{
	u64 old = READ_ONCE(ring->cursor);

	return likely(kt_cursor_has_room(old, size)) && kt_ring_claim(ring, old, old, size, claim);
}

static inline bool kt_ring_may_enter(const struct kt_ring_head *ring, u64 next, bool nested,
				     bool urgent)
{
	u64 reach = ring->nr_blocks - KT_SPARE_BLOCKS;

	if (nested && next > READ_ONCE(ring->stable_block) + reach)
		return false;
	/*
	 * A linear ring holds its last block back for an urgent record. The reader
	 * is done with what lies below the floor, and our stores depend on this load.
	 */
	return !READ_ONCE(ring->linear) || next + !urgent <= READ_ONCE(ring->floor_block) + reach;
}

/* 1 if the record now opens the next block, 0 if it was dropped, -1 to try again. */
static inline int kt_ring_next_block(struct kt_ring_head *ring, u64 old, u32 size, bool urgent,
				     struct kt_claim *claim)
{
	/* A writer that changes any of these moves the cursor too, and we start over. */
	u64 commits = READ_ONCE(ring->commits);
	u32 in_flight = kt_cursor_in_flight(old, commits);
	u64 next = kt_cursor_block(old, READ_ONCE(ring->stable_block), ring->nr_blocks) + 1;
	u64 start, dropped;

	if (!kt_ring_may_enter(ring, next, in_flight, urgent)) {
		/* Keep smaller records out too, so that gaps fall between blocks. */
		if (!kt_local_cmpxchg(&ring->cursor, old, old | KT_CURSOR_SEALED))
			return -1;
		kt_local_inc(&ring->dropped);
		return 0;
	}

	dropped = READ_ONCE(ring->dropped);
	start = old >> 32 << 32 | next % ring->nr_blocks << KT_BLOCK_SHIFT | sizeof(struct kt_block);
	/* LAP. Partner: kt_ring_still_holds(). */
	smp_wmb();
	if (!kt_ring_claim(ring, old, start, size, claim))
		return -1;

	kt_ring_block(ring, next - 1)->end_index = commits + in_flight;
	kt_block_open(ring, next, commits + in_flight, dropped);
	if (!in_flight) {
		/* STABLE. Partner: kt_ring_look(). */
		smp_wmb();
		WRITE_ONCE(ring->stable_block, next);
	}
	return 1;
}

/*
 * Reserves @size bytes, a multiple of 8 and at most KT_BLOCK_ROOM, and stamps
 * the time. False if the record was dropped, which has then been counted.
 */
static inline bool kt_ring_reserve(struct kt_ring_head *ring, u32 size, bool urgent,
				   struct kt_claim *claim)
{
	for (;;) {
		u64 old = READ_ONCE(ring->cursor);
		int done;

		if (likely(kt_cursor_has_room(old, size))) {
			if (kt_ring_claim(ring, old, old, size, claim))
				return true;
			continue;
		}
		done = kt_ring_next_block(ring, old, size, urgent, claim);
		if (done >= 0)
			return done;
	}
}

static __always_inline void kt_ring_commit(struct kt_ring_head *ring, const struct kt_claim *claim)
{
	/* For a crash dump, which may catch the CPU anywhere. */
	barrier();
	claim->rec->commit = claim->cursor >> 32;
	/* PUBLISH. Partner: kt_ring_look(). */
	smp_wmb();
	kt_local_inc(&ring->commits);
}

#endif
