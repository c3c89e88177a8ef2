// SPDX-License-Identifier: GPL-2.0-only
#include "lib/live/ringset.h"

#include "lib/base/barrier.h"
#include "lib/live/ring.h"

#include <ktracer_ring.h>
#include <sys/mman.h>

/* How often to look for a moment with no record half written. */
#define PATIENCE	1000

/* The finished records of a ring at one moment. Each range leaves out its end. */
struct span {
	u64 first_block, end_block;
	u64 first_index, end_index;
	u64 streamed, dropped;
};

struct lane {
	void *map;
	size_t bytes;
	struct span span;
	struct kt_ring_reader start, reader;
	struct kt_batch *next;		/* read ahead, for its time */
};

struct ringset {
	struct kt_source source;
	KT_VEC(struct lane) lanes;
};

#define to_ringset(src)	container_of(src, struct ringset, source)

static void find_end(const struct kt_ring_head *ring, struct span *span)
{
	struct kt_ring_view view;

	kt_ring_look(ring, &view);
	for (int tries = 1; view.in_flight && tries < PATIENCE; tries++)
		kt_ring_look(ring, &view);

	span->first_block = KT_MAX(view.oldest_block, READ_ONCE(ring->floor_block));
	span->end_block = view.in_flight ? view.stable_block : view.head_block + 1;
	span->end_index = view.written;
	if (view.in_flight)
		span->end_index = READ_ONCE(kt_ring_block(ring, view.stable_block)->first_index);
	span->dropped = READ_ONCE(ring->dropped);
}

/* Once ->first_block is settled. */
static void find_start(const struct kt_ring_head *ring, struct span *span)
{
	u64 streamed = READ_ONCE(ring->streamed);
	u64 index = span->end_index;

	if (span->first_block < span->end_block)
		index = READ_ONCE(kt_ring_block(ring, span->first_block)->first_index);
	span->streamed = KT_MIN(streamed, span->end_index);
	span->first_index = KT_MIN(KT_MAX(index, span->streamed), span->end_index);
}

static int add_lane(struct kt_source *source, void *map, size_t bytes, const struct span *span)
{
	struct lane *lane = kt_vec_push(&to_ringset(source)->lanes);
	int err = kt_ring_reader_init(&lane->start, &source->trace.info, map, bytes);

	lane->map = map;
	lane->bytes = bytes;
	if (err)
		return err;

	if (span) {
		lane->span = *span;
	} else {
		find_end(map, &lane->span);
		find_start(map, &lane->span);
	}
	lane->start.block = lane->span.first_block;
	lane->start.index = lane->span.first_index;
	return 0;
}

int kt_ringset_add(struct kt_source *source, void *map, size_t bytes)
{
	return add_lane(source, map, bytes, NULL);
}

/*
 * Newest first: the writer eats the oldest blocks meanwhile, and what is saved
 * from it stays in one piece.
 */
static void copy_blocks(const struct kt_ring_head *ring, struct kt_ring_head *copy,
			struct span *span)
{
	u64 block = span->end_block;

	for (; block > span->first_block; block--) {
		memcpy(kt_ring_block(copy, block - 1), kt_ring_block(ring, block - 1),
		       KT_BLOCK_SIZE);
		if (!kt_ring_still_holds(ring, block - 1))
			break;
	}
	span->first_block = block;
}

/* Makes @copy a ring whose writer stopped at the end of @span. */
static void stop_copy(struct kt_ring_head *copy, const struct span *span)
{
	u64 head = span->end_block ? span->end_block - 1 : 0;

	copy->cursor = span->end_index << 32 | head % copy->nr_blocks << KT_BLOCK_SHIFT;
	copy->commits = span->end_index;
	copy->stable_block = head;
}

int kt_ringset_add_copy(struct kt_source *source, const void *map, size_t bytes)
{
	const struct kt_ring_head *ring = map;
	struct kt_ring_reader check;
	struct kt_ring_head *copy;
	struct span span;
	int err;

	err = kt_ring_reader_init(&check, &source->trace.info, map, bytes);
	if (err)
		return err;
	copy = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (copy == MAP_FAILED)
		return kt_fail(ENOMEM, "no memory to copy the rings; halt tracing first");
	/* Our own page faults may be traced, and would push out what we came for. */
	madvise(copy, bytes, MADV_HUGEPAGE);
	*copy = *ring;

	/* Only a reader that lost its CPU for a whole lap comes away with nothing. */
	for (int tries = 0; tries < 8; tries++) {
		find_end(ring, &span);
		copy_blocks(ring, copy, &span);
		if (span.first_block < span.end_block)
			break;
	}
	copy->streamed = READ_ONCE(ring->streamed);
	stop_copy(copy, &span);
	find_start(copy, &span);
	return add_lane(source, copy, bytes, &span);
}

static void keep_first(struct kt_batch *batch, u32 count)
{
	struct kt_event *event = kt_batch_first(batch);

	for (u32 i = 0; i < count; i++)
		event = kt_event_next(event);
	batch->count = count;
	batch->bytes = (char *)event - (char *)batch->data;
}

/* A halted ring is read in place, so someone may start or clear it under us. */
static void read_ahead(struct kt_source *source, struct lane *lane)
{
	u64 expected = lane->reader.index, end = lane->span.end_index, first;
	struct kt_batch *batch;
	int ret;

	lane->next = NULL;
	if (expected >= end)
		return;
	/* A crash dump may lack a page, and the records after it matter most. */
	while ((ret = kt_ring_read(&lane->reader, &batch)) == -EBADMSG)
		kt_source_damage(source, "%s", kt_error());
	if (ret <= 0) {
		kt_source_damage(source, "%s", ret ? kt_error() : "a ring has unfinished records");
		return;
	}

	first = lane->reader.index - batch->count;
	if (first != expected)
		kt_source_damage(source, "tracing started again, and overwrote records being read");
	if (first >= end) {
		free(batch);
		return;
	}
	if (lane->reader.index > end)
		keep_first(batch, end - first);
	lane->next = batch;
}

/* The lane whose next record is the earliest, which is also the watermark. */
static struct lane *find_earliest(struct ringset *set)
{
	struct lane *earliest = NULL;

	set->source.watermark = ~0ULL;
	kt_vec_each(lane, &set->lanes) {
		if (lane->next && kt_batch_first(lane->next)->time <= set->source.watermark) {
			set->source.watermark = kt_batch_first(lane->next)->time;
			earliest = lane;
		}
	}
	return earliest;
}

static int ringset_next(struct kt_source *source, struct kt_batch **batch)
{
	struct ringset *set = to_ringset(source);
	struct lane *lane = find_earliest(set);

	if (!lane)
		return 0;
	*batch = lane->next;
	source->done += lane->next->count;
	read_ahead(source, lane);
	find_earliest(set);
	return 1;
}

static int ringset_rewind(struct kt_source *source)
{
	struct ringset *set = to_ringset(source);

	source->done = 0;
	kt_vec_each(lane, &set->lanes) {
		free(lane->next);
		lane->reader = lane->start;
		read_ahead(source, lane);
	}
	find_earliest(set);
	return 0;
}

static void ringset_close(struct kt_source *source)
{
	struct ringset *set = to_ringset(source);

	kt_vec_each(lane, &set->lanes) {
		free(lane->next);
		munmap(lane->map, lane->bytes);
	}
	free(set->lanes.at);
	kt_trace_free(&source->trace);
	free(set);
}

struct kt_source *kt_ringset_new(void)
{
	static const struct kt_source_ops ops = {
		.next = ringset_next, .rewind = ringset_rewind, .close = ringset_close,
	};
	struct ringset *set = kt_zalloc(1, sizeof(*set));

	set->source.ops = &ops;
	return &set->source;
}

static struct span span_of_cpu(struct ringset *set, u32 cpu)
{
	kt_vec_each(lane, &set->lanes)
		if (lane->start.ring->cpu == cpu)
			return lane->span;
	return (struct span){};
}

int kt_ringset_finish(struct kt_source *source)
{
	kt_vec_each(cpu, &source->trace.cpus) {
		struct span span = span_of_cpu(to_ringset(source), cpu->cpu);

		cpu->records = span.end_index + span.dropped;
		cpu->kept = span.end_index - span.first_index;
		cpu->streamed = span.streamed;
		cpu->overwritten = span.first_index - span.streamed;
		cpu->dropped = span.dropped;
		source->total += cpu->kept;
	}
	source->trace.totals_final = true;
	return ringset_rewind(source);
}
