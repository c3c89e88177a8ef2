// SPDX-License-Identifier: GPL-2.0-only
/*
 * A crash can stop a CPU inside a record, with the finished records of an
 * interrupt after it, and those may be the very calls that crashed. Each
 * finished record bears its index, so they can be found again across the hole.
 */
#include "lib/vmcore/core.h"

#include "lib/base/barrier.h"
#include "lib/live/convert.h"

#include <ktracer_ring.h>

/* Writers nest no deeper than task, softirq, interrupt, NMI and a few traps. */
#define MAX_NESTING	16

struct walk {
	struct kt_ring_head *ring;
	struct kt_ring_view view;
	u64 block, index, dropped, time;
	u32 offset;
	u32 holes;
};

static struct kt_record *record_at(const struct walk *walk, u64 block, u32 offset)
{
	return (void *)kt_ring_block(walk->ring, block) + offset;
}

static bool is_record(const struct walk *walk, u64 block, u32 offset, u64 index)
{
	const struct kt_record *rec = record_at(walk, block, offset);

	return offset + KT_MIN_RECORD <= KT_BLOCK_SIZE && rec->commit == (u32)(index + 1) &&
	       kt_record_valid(rec, KT_BLOCK_SIZE - offset);
}

/* The writer that opened the block may not have got to its header. */
static void enter_block(struct walk *walk, u64 number)
{
	struct kt_block *block = kt_ring_block(walk->ring, number);

	kt_ring_block(walk->ring, walk->block)->end_index = walk->index;
	if (block->number == number && block->first_index == walk->index &&
	    block->first_seq - walk->index >= walk->dropped &&
	    block->first_seq - walk->index <= walk->ring->dropped)
		walk->dropped = block->first_seq - walk->index;
	*block = (struct kt_block){
		.magic = KT_BLOCK_MAGIC,
		.header_size = sizeof(*block),
		.number = number,
		.first_index = walk->index,
		.first_seq = walk->index + walk->dropped,
	};
	walk->block = number;
	walk->offset = sizeof(*block);
}

/* Puts a record of @bytes in the place of one that was not finished. */
static void fill_hole(struct walk *walk, u32 bytes)
{
	struct kt_record *rec = record_at(walk, walk->block, walk->offset);

	memset(rec, 0, bytes);
	rec->size = bytes;
	rec->type = KT_REC_UNFINISHED;
	rec->time = walk->time;
	if (bytes > sizeof(*rec))
		((struct kt_item *)(rec + 1))->size = bytes - sizeof(*rec);
	walk->offset += bytes;
	walk->index++;
	walk->holes++;
}

/* The next finished record in @block, from @offset on, and the records missing before it. */
struct next_record {
	u32 offset;		/* 0: there is none */
	u32 holes;
	u32 room;		/* how many of the holes fit before it in its block */
};

static struct next_record look_ahead(const struct walk *walk, u64 block, u32 offset)
{
	for (u32 at = offset; at + KT_MIN_RECORD <= KT_BLOCK_SIZE; at += 8) {
		u32 holes = record_at(walk, block, at)->commit - (u32)(walk->index + 1);

		if (holes <= walk->view.in_flight - walk->holes &&
		    is_record(walk, block, at, walk->index + holes))
			return (struct next_record){ at, holes, (at - offset) / KT_MIN_RECORD };
	}
	return (struct next_record){};
}

static bool step(struct walk *walk)
{
	struct next_record next = look_ahead(walk, walk->block, walk->offset);
	bool room = walk->offset + KT_MIN_RECORD <= KT_BLOCK_SIZE;

	if (next.offset == walk->offset && !next.holes) {
		walk->time = record_at(walk, walk->block, next.offset)->time;
		walk->offset += record_at(walk, walk->block, next.offset)->size;
		walk->index++;
		return true;
	}
	if (next.holes && next.holes <= next.room) {
		fill_hole(walk, next.holes > 1 ? KT_MIN_RECORD : next.offset - walk->offset);
		return true;
	}

	/* This block has no more finished records. Holes go in the next unless it has no room. */
	if (walk->block < walk->view.head_block) {
		next = look_ahead(walk, walk->block + 1, sizeof(struct kt_block));
		if (!room || next.holes <= next.room) {
			enter_block(walk, walk->block + 1);
			return true;
		}
	}
	if (!room || walk->holes == walk->view.in_flight)
		return false;
	fill_hole(walk, KT_MIN_RECORD);
	return true;
}

u32 kt_ring_salvage(struct kt_ring_head *ring)
{
	struct walk walk = { .ring = ring, .offset = sizeof(struct kt_block) };
	const struct kt_block *stable;

	kt_ring_look(ring, &walk.view);
	if (!walk.view.in_flight)
		return 0;
	stable = kt_ring_block(ring, walk.view.stable_block);
	walk.block = walk.view.stable_block;
	walk.index = stable->first_index;
	walk.dropped = stable->first_seq - stable->first_index;
	walk.time = record_at(&walk, walk.block, walk.offset)->time;
	walk.view.in_flight = KT_MIN(walk.view.in_flight, (u32)MAX_NESTING);

	while (walk.index < walk.view.written && step(&walk))
		;
	/*
	 * Records that found no place count as dropped. The head block is left as it
	 * is, since it determines the lap.
	 */
	while (walk.block < walk.view.head_block)
		enter_block(&walk, walk.block + 1);
	ring->dropped += walk.view.written - KT_MIN(walk.index, walk.view.written);
	ring->cursor = walk.index << 32 | (u32)ring->cursor;
	ring->commits = walk.index;
	return walk.holes;
}
