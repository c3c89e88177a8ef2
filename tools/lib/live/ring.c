// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/ring.h"

#include "lib/base/barrier.h"
#include "lib/live/convert.h"

#include <ktracer_ring.h>

/* A record takes nanoseconds to write, so a few more looks usually find none in flight. */
#define PATIENCE	64

/* What kt_ring_read() found in a block, before it is known to be sound. */
struct extent {
	u64 first_index, first_seq, end_index;
	u32 from, to;
};

static int check_generation(const struct kt_ring_reader *reader)
{
	/* Partner: the barriers around a clearing, in the module's kt_ring_clear(). */
	smp_rmb();
	if (reader->generation & 1 || READ_ONCE(reader->ring->generation) != reader->generation)
		return kt_fail(ESTALE, "the ring of CPU %u was cleared while it was being read",
			       reader->ring->cpu);
	return 0;
}

int kt_ring_reader_init(struct kt_ring_reader *reader, const struct kt_info *info,
			const void *map, size_t bytes)
{
	const struct kt_ring_head *ring = map;

	if (bytes < sizeof(*ring) || ring->nr_blocks <= KT_SPARE_BLOCKS ||
	    ring->data_offset < sizeof(*ring) || ring->data_offset % 8 ||
	    ring->data_offset + (u64)ring->nr_blocks * KT_BLOCK_SIZE > bytes)
		return kt_fail(ESTALE, "a ring does not have the size that was reported for it");

	*reader = (struct kt_ring_reader){ .ring = ring, .info = info };
	reader->generation = __atomic_load_n(&ring->generation, __ATOMIC_ACQUIRE);
	reader->block = __atomic_load_n(&ring->floor_block, __ATOMIC_ACQUIRE);
	reader->index = READ_ONCE(ring->streamed);
	return check_generation(reader);
}

/* Steps over @count records from @offset; 0 if they are not what they should be. */
static u32 skip_records(const void *block, u32 offset, u64 count)
{
	while (count--) {
		const struct kt_record *rec = block + offset;
		u16 size;

		if (offset % 8 || offset > KT_BLOCK_SIZE - KT_MIN_RECORD)
			return 0;
		size = READ_ONCE(rec->size);
		if (size < KT_MIN_RECORD)
			return 0;
		offset += size;
	}
	return offset <= KT_BLOCK_SIZE ? offset : 0;
}

/* Copies the unread part of the reader's block. The writer may be overwriting it. */
static struct kt_batch *copy_block(const struct kt_ring_reader *reader,
				   const struct kt_ring_view *view, struct extent *ext)
{
	const struct kt_block *block = kt_ring_block(reader->ring, reader->block);
	struct kt_batch *batch;
	u64 index;

	ext->first_index = READ_ONCE(block->first_index);
	ext->first_seq = READ_ONCE(block->first_seq);
	ext->end_index = reader->block == view->head_block ? view->written :
							     READ_ONCE(block->end_index);
	index = reader->index;
	/* A stream may have taken whole blocks since the floor was read. */
	if (!reader->offset && reader->block < view->head_block)
		index = KT_MIN(index, ext->end_index);
	index = KT_MAX(index, ext->first_index);
	if (READ_ONCE(block->magic) != KT_BLOCK_MAGIC || index > ext->end_index)
		return NULL;

	ext->from = reader->offset ?: skip_records(block, READ_ONCE(block->header_size),
						   index - ext->first_index);
	ext->to = ext->from ? skip_records(block, ext->from, ext->end_index - index) : 0;
	if (!ext->to)
		return NULL;

	batch = kt_convert_records(reader->info, (char *)block + ext->from, ext->to - ext->from,
				   ext->end_index - index);
	if (!batch)
		return NULL;
	batch->cpu = reader->ring->cpu;
	batch->first_seq = ext->first_seq + index - ext->first_index;
	return batch;
}

static void move_to_block(struct kt_ring_reader *reader, u64 number)
{
	reader->block = number;
	reader->offset = 0;
}

/* False if the reader's block may hold a half-written record. */
static bool look(struct kt_ring_reader *reader, struct kt_ring_view *view)
{
	for (int tries = 0; tries < PATIENCE; tries++) {
		kt_ring_look(reader->ring, view);
		if (reader->block < view->oldest_block)
			move_to_block(reader, view->oldest_block);
		if (!view->in_flight || reader->block < view->stable_block)
			return reader->block <= view->head_block;
	}
	return false;
}

int kt_ring_read(struct kt_ring_reader *reader, struct kt_batch **out)
{
	struct kt_ring_view view;

	reader->caught_up = false;
	while (!reader->caught_up && look(reader, &view)) {
		struct extent ext = {};
		struct kt_batch *batch = copy_block(reader, &view, &ext);
		bool intact = kt_ring_still_holds(reader->ring, reader->block);
		int err = check_generation(reader);

		if (!err && intact && !batch) {
			err = kt_fail(EBADMSG, "block %llu in the ring of CPU %u is damaged",
				      reader->block, reader->ring->cpu);
			move_to_block(reader, reader->block + 1);
		}
		if (err || !intact) {
			free(batch);
			if (err)
				return err;
			continue;
		}

		reader->index = KT_MAX(reader->index, ext.end_index);
		reader->offset = ext.to;
		if (reader->block < view.head_block)
			move_to_block(reader, reader->block + 1);
		else
			reader->caught_up = true;
		if (batch->count) {
			*out = batch;
			return 1;
		}
		free(batch);
	}
	return check_generation(reader);
}

int kt_ring_peek(struct kt_ring_reader *reader, struct kt_ring_span *span)
{
	struct kt_ring_view view;

	reader->caught_up = false;
	while (!reader->caught_up && look(reader, &view)) {
		const struct kt_block *block = kt_ring_block(reader->ring, reader->block);
		bool is_head = reader->block == view.head_block;
		u64 end_index = is_head ? view.written : block->end_index;

		if (reader->index >= end_index) {
			if (!is_head)
				move_to_block(reader, reader->block + 1);
			reader->caught_up = is_head;
			continue;
		}
		if (!reader->offset && reader->index >= block->first_index)
			reader->offset = skip_records(block, block->header_size,
						      reader->index - block->first_index);
		if (!reader->offset || block->magic != KT_BLOCK_MAGIC)
			return check_generation(reader) ?:
			       kt_fail(EBADMSG, "block %llu in the ring of CPU %u is damaged",
				       reader->block, reader->ring->cpu);
		*span = (struct kt_ring_span){
			.records = (const void *)block + reader->offset,
			.room = KT_BLOCK_SIZE - reader->offset,
			.first_seq = block->first_seq + reader->index - block->first_index,
			.count = end_index - reader->index,
			.cpu = reader->ring->cpu,
		};
		return check_generation(reader) ?: 1;
	}
	return check_generation(reader);
}

void kt_ring_skip(struct kt_ring_reader *reader, const struct kt_ring_span *rest)
{
	const struct kt_block *block = kt_ring_block(reader->ring, reader->block);

	reader->index = block->first_index + rest->first_seq - block->first_seq;
	reader->offset = KT_BLOCK_SIZE - rest->room;
}
