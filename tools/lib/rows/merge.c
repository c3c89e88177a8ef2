// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events come by time, and at equal times by CPU. A record is given out once
 * the source's watermark has passed it, so the order does not depend on how
 * the source cuts or interleaves its batches.
 */
#include "lib/rows/merge.h"

#include "lib/base/heap.h"

/* If more than this is waiting, the earliest event goes out whatever the watermark says. */
#define HOLD_BYTES		(24 << 20)
#define HOLD_BYTES_PER_CPU	(8 << 20)	/* how far a drain's reader may run ahead */
#define HOLD_BYTES_MAX		(256 << 20)

#define PREFETCH_BYTES		512

/* One CPU's waiting batches. It is in the heap while it has any. */
struct lane {
	struct kt_batch *head, *tail;
	const struct kt_event *event;	/* the next one, in @head */
	u32 left;			/* in @head, @event included */
	u32 cpu;
	u64 seq;			/* of @event */
	u64 expected_seq;
	u64 prev_time;
};

struct kt_merge {
	struct kt_source *source;
	struct kt_heap heap;
	u64 safe_before;		/* earlier records need not wait for the source */
	u64 zseq;
	u64 last_time;
	struct kt_batch *spent;		/* may hold the last row's event */
	size_t held_bytes, hold_limit;
	bool ended;
	struct lane *lanes[KT_MAX_CPUS];
};

struct kt_merge *kt_merge_new(struct kt_source *source)
{
	struct kt_merge *merge = kt_zalloc(1, sizeof(*merge));

	merge->source = source;
	merge->hold_limit = HOLD_BYTES;
	return merge;
}

void kt_merge_free(struct kt_merge *merge)
{
	if (!merge)
		return;
	for (u32 cpu = 0; cpu < KT_MAX_CPUS; cpu++) {
		struct lane *lane = merge->lanes[cpu];

		while (lane && lane->head) {
			struct kt_batch *batch = lane->head;

			lane->head = batch->next;
			free(batch);
		}
		free(lane);
	}
	free(merge->spent);
	free(merge->heap.at);
	free(merge);
}

static struct kt_heap_node lane_node(struct lane *lane)
{
	return (struct kt_heap_node){ lane->event->time, lane->cpu, lane };
}

static void start_batch(struct kt_merge *merge, struct lane *lane, struct kt_batch *batch)
{
	u64 time = kt_batch_first(batch)->time;

	lane->head = batch;
	lane->event = kt_batch_first(batch);
	lane->left = batch->count;
	lane->seq = batch->first_seq;
	if (time < merge->last_time && merge->last_time - time > kt_source_slack(merge->source))
		kt_source_damage(merge->source,
				 "the timeline is out of order: records of CPU %u came too late",
				 lane->cpu);
}

static void hold(struct kt_merge *merge, struct kt_batch *batch)
{
	struct lane *lane = merge->lanes[batch->cpu];

	if (!lane) {
		lane = kt_zalloc(1, sizeof(*lane));
		lane->cpu = batch->cpu;
		merge->lanes[batch->cpu] = lane;
		merge->hold_limit = KT_MIN(merge->hold_limit + HOLD_BYTES_PER_CPU, HOLD_BYTES_MAX);
	}
	merge->held_bytes += sizeof(*batch) + batch->bytes;
	batch->next = NULL;
	if (lane->head) {
		lane->tail->next = batch;
	} else {
		start_batch(merge, lane, batch);
		kt_heap_push(&merge->heap, lane_node(lane));
	}
	lane->tail = batch;
}

static bool top_is_safe(const struct kt_merge *merge)
{
	return merge->heap.n && merge->heap.at[0].key < merge->safe_before;
}

/* Reads until the earliest event can go out. Returns 1, or 0 if there is none, or an error. */
static int refill(struct kt_merge *merge)
{
	struct kt_source *source = merge->source;

	while (!merge->ended && !top_is_safe(merge) && merge->held_bytes <= merge->hold_limit) {
		struct kt_batch *batch;
		int got = source->ops->next(source, &batch);

		if (got < 0)
			return got;
		merge->ended = !got;
		merge->safe_before = got ? source->watermark : ~0ULL;
		if (got && batch->cpu >= KT_MAX_CPUS) {
			free(batch);
			return kt_fail(ERANGE, "a CPU number is past the limit of %d", KT_MAX_CPUS);
		}
		if (got)
			hold(merge, batch);
	}
	return merge->heap.n > 0;
}

static void end_batch(struct kt_merge *merge, struct lane *lane)
{
	struct kt_batch *batch = lane->head;

	free(merge->spent);
	merge->spent = batch;
	merge->held_bytes -= sizeof(*batch) + batch->bytes;
	if (batch->next) {
		start_batch(merge, lane, batch->next);
		kt_heap_replace_top(&merge->heap, lane_node(lane));
	} else {
		lane->head = NULL;
		kt_heap_pop(&merge->heap);
	}
}

static void index_parts(struct kt_row *row)
{
	memset(row->parts, 0, sizeof(row->parts));
	kt_event_each_part(part, row->event)
		if (part->type < KT_NR_PARTS && !row->parts[part->type])
			row->parts[part->type] = part;
	row->has_parts = kt_event_has_parts(row->event);
}

static void fill_row(struct kt_merge *merge, struct lane *lane, struct kt_row *row)
{
	row->event = lane->event;
	row->seq = lane->seq;
	row->zseq = merge->zseq++;
	row->cpu = lane->cpu;
	row->lost_before = 0;
	row->prev_time = lane->prev_time;
	if (unlikely(lane->seq > lane->expected_seq)) {
		row->lost_before = lane->seq - lane->expected_seq;
		row->prev_time = 0;
	}
	if (unlikely(row->has_parts || kt_event_has_parts(row->event)))
		index_parts(row);
	lane->expected_seq = lane->seq + 1;
	lane->prev_time = row->event->time;
}

/* Moves the earliest lane on by one event. */
static inline void advance(struct kt_merge *merge, struct lane *lane)
{
	const struct kt_event *event = lane->event;

	lane->seq++;
	merge->last_time = event->time;
	if (unlikely(!--lane->left)) {
		end_batch(merge, lane);
		return;
	}
	lane->event = kt_event_next(event);
	/* The CPU's own prefetcher cannot follow lanes that take turns at random. */
	__builtin_prefetch((char *)event + PREFETCH_BYTES);
	__builtin_prefetch((char *)event + PREFETCH_BYTES + 64);
	kt_heap_replace_top(&merge->heap, lane_node(lane));
}

int kt_merge_next(struct kt_merge *merge, struct kt_row *row)
{
	for (;;) {
		int got = likely(top_is_safe(merge)) ? 1 : refill(merge);
		struct lane *lane;

		if (unlikely(got <= 0))
			return got;
		lane = merge->heap.at[0].item;
		if (likely(lane->event->type != KT_EVENT_UNFINISHED)) {
			fill_row(merge, lane, row);
			advance(merge, lane);
			return 1;
		}
		/* A record that a crash left half written shows as a gap. */
		advance(merge, lane);
	}
}

bool kt_merge_may_be_in_gap(const struct kt_merge *merge, u32 cpu)
{
	const struct lane *lane = merge->lanes[cpu];

	if (lane->head)
		return lane->seq > lane->expected_seq;
	/* Its next batch has not been read, so only the totals can rule that out. */
	kt_vec_each(status, &merge->source->trace.cpus)
		if (status->cpu == cpu)
			return (status->dropped || status->overwritten) &&
			       status->records > lane->expected_seq;
	return false;
}
