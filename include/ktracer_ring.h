/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring protocol, and the part of it that the module and the tools share.
 * The includer supplies u32, u64, READ_ONCE() and smp_rmb().
 *
 * Only the ring's CPU writes, but an interrupt or NMI may start a new record
 * at any instruction of another, so writers form a stack. A writer reserves
 * its bytes and its index with one compare-and-swap of ->cursor, fills them,
 * and adds one to ->commits. Two facts follow, and all else rests on them:
 *
 *  - If the cursor's count equals ->commits, no record is half written.
 *  - A writer that opens a block with none below it in the stack knows that
 *    all earlier blocks are finished, and says so in ->stable_block. Writers
 *    never come round to that block again, so one that was interrupted for a
 *    whole lap of the ring still finds its bytes untouched.
 *
 * Readers copy first and ask afterwards whether they were overtaken. The slot
 * after the head block counts as overwritten already; that spares the writer
 * a barrier between reserving and filling.
 *
 * The orderings, each a write barrier there and a read barrier here:
 *
 *  PUBLISH  a record's bytes, then ->commits.
 *  STABLE   the cursor and the headers of a change of block, then ->stable_block.
 *  LAP      the cursor in block N, then any byte of block N + 1.
 */
#ifndef _KTRACER_RING_H
#define _KTRACER_RING_H

#include <ktracer.h>

#define KT_CURSOR_RECORD	(1ULL << 32)
/* As the cursor's offset in its block: nothing more may go there. */
#define KT_CURSOR_SEALED	(KT_BLOCK_SIZE - 1)
/* Blocks that hold nothing for certain: the head block and the one after it. */
#define KT_SPARE_BLOCKS		2
/* No record ends at a block's last byte, so the cursor never runs into the next. */
#define KT_BLOCK_ROOM		(KT_BLOCK_SIZE - sizeof(struct kt_block) - 8)
#define KT_RECORDS_PER_BLOCK	(KT_BLOCK_ROOM / sizeof(struct kt_record))

/* The blocks of a ring that is sure to hold @records plain ones. */
static inline u32 kt_ring_blocks_for(u32 records)
{
	u32 blocks = (records + KT_RECORDS_PER_BLOCK - 1) / KT_RECORDS_PER_BLOCK;

	/* With one block, a stream's reader could never release any. */
	return (blocks < 2 ? 2 : blocks) + KT_SPARE_BLOCKS;
}

/* Records reserved but not finished. */
static inline u32 kt_cursor_in_flight(u64 cursor, u64 commits)
{
	return (u32)(cursor >> 32) - (u32)commits;
}

/* The number of the cursor's block, given one that is less than a lap behind. */
static inline u64 kt_cursor_block(u64 cursor, u64 stable, u32 nr_blocks)
{
	u32 slot = (u32)cursor >> KT_BLOCK_SHIFT;

	return stable + (slot + nr_blocks - stable % nr_blocks) % nr_blocks;
}

static inline struct kt_block *kt_ring_block(const struct kt_ring_head *ring, u64 number)
{
	return (void *)((unsigned long)ring + ring->data_offset +
			(number % ring->nr_blocks << KT_BLOCK_SHIFT));
}

/* Where a ring stood at one instant. */
struct kt_ring_view {
	u64 oldest_block;	/* the first that is not overwritten */
	u64 stable_block;
	u64 head_block;
	u64 written;		/* records reserved */
	u32 in_flight;		/* if not 0, trust only blocks before @stable_block */
};

static inline void kt_ring_look(const struct kt_ring_head *ring, struct kt_ring_view *view)
{
	u32 nr_blocks = ring->nr_blocks;
	u64 commits, cursor;

	do {
		view->stable_block = READ_ONCE(ring->stable_block);
		/* Partner: STABLE. */
		smp_rmb();
		commits = READ_ONCE(ring->commits);
		/* Partner: PUBLISH. */
		smp_rmb();
		cursor = READ_ONCE(ring->cursor);
		/* The cursor gives a block's number only within a lap of a known one. */
		smp_rmb();
	} while (view->stable_block != READ_ONCE(ring->stable_block));

	view->in_flight = kt_cursor_in_flight(cursor, commits);
	view->written = commits + view->in_flight;
	view->head_block = kt_cursor_block(cursor, view->stable_block, nr_blocks);
	view->oldest_block = 0;
	if (view->head_block + KT_SPARE_BLOCKS > nr_blocks)
		view->oldest_block = view->head_block + KT_SPARE_BLOCKS - nr_blocks;
}

/* Whether what was just read from block @number can be believed. */
static inline bool kt_ring_still_holds(const struct kt_ring_head *ring, u64 number)
{
	struct kt_ring_view view;

	/* Partner: LAP. */
	smp_rmb();
	kt_ring_look(ring, &view);
	return number >= view.oldest_block;
}

#endif
