// SPDX-License-Identifier: GPL-2.0-only
/* The order of the timeline, and the memory that it takes. Clock faults are made-up fixtures. */
#include <malloc.h>

#include "kselftest_harness.h"
#include "lib/digest.h"
#include "lib/file/file.h"
#include "lib/rows/merge.h"
#include "lib/synth.h"

#define LONG_TRACE	2000000		/* records: 229 MiB */

/* Each event as "cpu:seq@time", with "+lost" and "<prev_time" where they are not 0. */
static const char *timeline(struct synth *synth)
{
	struct kt_source *source = synth_source(synth);
	struct kt_merge *merge = kt_merge_new(source);
	struct kt_row row = {};
	static char text[1024];
	char *at = text;

	while (kt_merge_next(merge, &row) > 0) {
		at += sprintf(at, " %u:%llu@%llu", row.cpu, row.seq, row.event->time);
		if (row.lost_before)
			at += sprintf(at, "+%llu", row.lost_before);
		if (row.prev_time)
			at += sprintf(at, "<%llu", row.prev_time);
	}
	kt_merge_free(merge);
	kt_source_close(source);
	return text + 1;
}

TEST(events_come_by_time_and_then_by_cpu)
{
	struct synth *synth = synth_new(3);

	synth_call(synth, 2, 10, "f", NULL);
	synth_call(synth, 2, 30, "f", NULL);
	synth_call(synth, 1, 20, "f", NULL);
	synth_call(synth, 1, 30, "f", NULL);
	synth_call(synth, 0, 30, "f", NULL);
	EXPECT_STREQ("2:0@10 1:0@20 0:0@30 1:1@30<20 2:1@30<10", timeline(synth));
}

TEST(gaps_are_counted_and_break_elapsed_time)
{
	struct synth *synth = synth_new(1);

	synth_lose(synth, 0, 7);
	synth_call(synth, 0, 10, "f", NULL);
	synth_call(synth, 0, 20, "f", NULL);
	synth_lose(synth, 0, 3);
	synth_call(synth, 0, 30, "f", NULL);
	EXPECT_STREQ("0:7@10+7 0:8@20<10 0:12@30+3", timeline(synth));
}

TEST(a_cpu_keeps_its_order_when_its_times_do_not)
{
	struct synth *synth = synth_new(2);

	synth_call(synth, 0, 50, "f", NULL);
	synth_call(synth, 0, 10, "f", NULL);
	synth_call(synth, 1, 30, "f", NULL);
	EXPECT_STREQ("1:0@30 0:0@50 0:1@10<50", timeline(synth));
}

/* CPU 1 is 5 microseconds behind, and the watermarks go by CPU 0's clock. */
TEST(a_slow_clock_gives_one_order_from_every_source)
{
	struct synth *synth = synth_new(2);
	struct kt_encoder *encoder;
	struct kt_source *source;
	struct kt_writer *writer;
	struct digest want, got;
	struct kt_batch *batch;

	for (u64 i = 0; i < 30000; i++)
		synth_call(synth, i / 10 % 2, 10000 + i * 100 - i / 10 % 2 * 5000, "f", NULL);
	source = synth_source(synth);
	want = digest_source(source);
	EXPECT_EQ(0, want.backwards);

	ASSERT_EQ(0, kt_writer_open("skew.kt", &writer));
	ASSERT_EQ(0, kt_writer_metadata(writer, &source->trace));
	encoder = kt_encoder_new(writer);
	for (source->ops->rewind(source); source->ops->next(source, &batch) > 0; free(batch)) {
		ASSERT_EQ(0, kt_encoder_add(encoder, batch) ?: kt_encoder_flush(encoder));
		if (!batch->cpu)
			ASSERT_EQ(0, kt_writer_watermark(writer, kt_batch_first(batch)->time));
	}
	kt_encoder_free(encoder);
	ASSERT_EQ(0, kt_writer_close(writer, &source->trace));
	kt_source_close(source);

	got = digest_file("skew.kt");
	EXPECT_EQ(want.timeline, got.timeline);
	EXPECT_STREQ("", got.damage);
	EXPECT_EQ(want.timeline, digest_pipe("skew.kt").timeline);
}

TEST(an_idle_cpu_holds_nothing_back)
{
	struct synth *synth = synth_new(3);
	struct kt_source *source;
	struct kt_merge *merge;
	struct kt_row row = {};

	synth_call(synth, 1, 1, "wakes_twice", NULL);
	for (u64 time = 2; time < 50000; time++)
		synth_call(synth, 0, time, "busy", NULL);
	synth_call(synth, 1, 50000, "wakes_twice", NULL);
	source = synth_source(synth);

	merge = kt_merge_new(source);
	for (u64 time = 1; time <= 50000; time++) {
		ASSERT_EQ(1, kt_merge_next(merge, &row));
		ASSERT_EQ(time, row.event->time);
		ASSERT_GE(4 + time * sizeof(*row.event) / KT_BLOCK_SIZE, source->done);
	}
	EXPECT_EQ(0, kt_merge_next(merge, &row));
	kt_merge_free(merge);
	kt_source_close(source);
}

static size_t memory_in_use(void)
{
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

/* Merges all of @source, and closes it. */
static void expect_bounded(struct __test_metadata *_metadata, struct kt_source *source,
			   size_t bytes)
{
	struct kt_merge *merge = kt_merge_new(source);
	struct kt_row row = {};
	u64 records = 0, time = 0;

	for (; kt_merge_next(merge, &row) > 0; time = row.event->time) {
		if (records++ % 65536 == 0)
			ASSERT_GT(bytes, memory_in_use());
		ASSERT_LE(time, row.event->time);
	}
	EXPECT_EQ(LONG_TRACE, records);
	EXPECT_STREQ("", source->damage);
	kt_merge_free(merge);
	kt_source_close(source);
}

static const struct kt_source_ops *honest_ops;
static u64 false_watermark;

static int lying_next(struct kt_source *source, struct kt_batch **batch)
{
	int got = honest_ops->next(source, batch);

	source->watermark = false_watermark;
	return got;
}

static struct kt_source *with_watermark(struct kt_source *source, u64 watermark)
{
	static struct kt_source_ops ops;

	honest_ops = source->ops;
	false_watermark = watermark;
	ops = (struct kt_source_ops){ lying_next, NULL, honest_ops->close };
	source->ops = &ops;
	return source;
}

TEST(memory_is_bounded_when_the_watermark_never_moves)
{
	expect_bounded(_metadata, with_watermark(synth_workload(1, 4, LONG_TRACE), 0), 64 << 20);
}

TEST(memory_is_bounded_for_a_file_without_watermarks)
{
	struct kt_source *source = with_watermark(synth_workload(1, 4, LONG_TRACE), 0);

	ASSERT_EQ(0, kt_file_save(source, "unmarked.kt"));
	kt_source_close(source);
	ASSERT_EQ(0, kt_file_open("unmarked.kt", &source));
	expect_bounded(_metadata, source, 16 << 20);
}

TEST(a_watermark_that_was_too_high_is_reported_and_loses_nothing)
{
	struct synth *synth = synth_new(2);
	struct kt_source *source;
	struct digest got;

	synth_call(synth, 0, 2 * NSEC_PER_SEC, "f", NULL);
	synth_call(synth, 1, NSEC_PER_SEC, "f", NULL);
	source = with_watermark(synth_source(synth), ~0ULL);
	got = digest_source(source);
	EXPECT_EQ(2, got.records);
	EXPECT_NE(NULL, strstr(got.damage, "out of order"));
	kt_source_close(source);
}

TEST_HARNESS_MAIN
