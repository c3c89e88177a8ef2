// SPDX-License-Identifier: GPL-2.0-only
/* Rings as a crash leaves them, with the module's own writer stopped inside a record. */
#include "kselftest_harness.h"
#include "lib/live/ring.h"
#include "lib/live/ringset.h"
#include "lib/native_ring.h"
#include "lib/vmcore/core.h"

#define NR_BLOCKS	6

/* Each record's ->ip is its sequence number. */
static void put(struct kt_ring_head *ring, u64 *seq, u32 count, bool finish)
{
	for (; count--; ++*seq) {
		u32 item_bytes = *seq % 3 * 16;
		struct kt_claim claim;

		if (!kt_ring_reserve(ring, sizeof(*claim.rec) + item_bytes, false, &claim) || !finish)
			continue;
		claim.rec->size = sizeof(*claim.rec) + item_bytes;
		claim.rec->type = KT_REC_ENTRY;
		claim.rec->ip = *seq;
		if (item_bytes)
			*(struct kt_item *)(claim.rec + 1) = (struct kt_item){ .size = item_bytes };
		kt_ring_commit(ring, &claim);
	}
}

struct found {
	u64 unfinished, misplaced, end_seq;
};

static struct found read_back(struct kt_ring_head *ring)
{
	static const struct kt_info info;
	struct kt_ring_reader reader;
	struct found found = {};
	struct kt_batch *batch;

	found.misplaced = !!kt_ring_reader_init(&reader, &info, ring, native_ring_bytes(NR_BLOCKS));
	while (kt_ring_read(&reader, &batch) > 0) {
		found.misplaced += found.end_seq && found.end_seq != batch->first_seq;
		found.end_seq = batch->first_seq;
		kt_batch_each(rec, batch) {
			if (rec->type == KT_EVENT_UNFINISHED)
				found.unfinished++;
			else
				found.misplaced += rec->ip != found.end_seq;
			found.end_seq++;
		}
		free(batch);
	}
	return found;
}

/* A block holds about 480 of these, so the holes fall at every place in one, after a wrap. */
TEST(records_after_half_written_ones_are_recovered)
{
	static const u32 gaps[][2] = { { 0, 0 }, { 0, 5 }, { 1, 0 }, { 3, 700 } };

	for (u32 before = 3000; before < 3500; before++) {
		for (size_t i = 0; i < ARRAY_SIZE(gaps); i++) {
			struct kt_ring_head *ring = native_ring_new(NR_BLOCKS, false);
			struct found found;
			u64 seq = 0;

			put(ring, &seq, before, true);
			put(ring, &seq, 1, false);
			put(ring, &seq, gaps[i][0], true);
			put(ring, &seq, 1, false);
			put(ring, &seq, gaps[i][1], true);

			kt_ring_salvage(ring);
			found = read_back(ring);
			free(ring);
			ASSERT_EQ(found.misplaced, 0);
			ASSERT_EQ(found.unfinished, 2);
			ASSERT_EQ(found.end_seq, seq);
		}
	}
}

TEST(records_after_a_missing_page_are_recovered)
{
	struct kt_ring_head *ring = native_ring_new(NR_BLOCKS, false);
	struct kt_source *source = kt_ringset_new();
	u64 seq = 0, end_seq = 0, count = 0;
	struct kt_batch *batch;

	put(ring, &seq, 1200, true);
	memset(kt_ring_block(ring, 1), 0, PAGE_SIZE);
	ASSERT_EQ(0, kt_ringset_add_copy(source, ring, native_ring_bytes(NR_BLOCKS)));
	ASSERT_EQ(0, kt_ringset_finish(source));
	while (source->ops->next(source, &batch) > 0) {
		count += batch->count;
		end_seq = batch->first_seq + batch->count;
		free(batch);
	}
	EXPECT_EQ(seq, end_seq);
	EXPECT_EQ(seq - (kt_ring_block(ring, 2)->first_index - kt_ring_block(ring, 0)->end_index),
		  count);
	EXPECT_STREQ("block 1 in the ring of CPU 0 is damaged", source->damage);
	kt_source_close(source);
	free(ring);
}

TEST_HARNESS_MAIN
