// SPDX-License-Identifier: GPL-2.0-only
/* What is saved is what is read: from the file, from a pipe, and from a copy. */
#include <pthread.h>

#include "kselftest_harness.h"
#include "lib/digest.h"
#include "lib/file/file.h"
#include "lib/synth.h"

#define NR_SEEDS	40

/* Values of every kind that the codec tells apart: repeated, near, small, extreme and wild. */
static u64 any_word(u64 *seed)
{
	u64 bits = synth_random(seed);

	switch (bits % 6) {
	case 0:
		return 0;
	case 1:
		return 0xffff888000000000ULL + (bits >> 60 << 12);
	case 2:
		return -(bits >> (bits >> 8) % 64);
	case 3:
		return 1ULL << (bits >> 58);
	default:
		return synth_random(seed) >> (bits >> 8) % 64;
	}
}

static void fill_words(void *to, size_t bytes, u64 *seed)
{
	for (size_t done = 0; done < bytes; done += sizeof(u64)) {
		u64 word = any_word(seed);

		memcpy(to + done, &word, KT_MIN(sizeof(word), bytes - done));
	}
}

static void add_any_item(struct synth *synth, u64 *seed)
{
	static u64 values[2500];
	u64 bits = synth_random(seed);
	size_t words = (bits >> 8) % (bits % 50 ? bits % 5 ? 7 : 256 : ARRAY_SIZE(values));

	/* A program's stack is kept out of files. */
	if (bits >> 56 == KT_PART_USER_STATE)
		return;
	fill_words(values, words * sizeof(u64), seed);
	synth_part(synth, bits >> 56, KT_MIN(words, 255), bits >> 24, values, words * sizeof(u64));
}

static void add_any_record(struct synth *synth, u32 cpu, u64 time, u64 *seed)
{
	u64 bits = synth_random(seed);
	/* Any type but KT_EVENT_UNFINISHED, which reads back as a gap. */
	u8 type = bits % 4 ? bits % 8 : 1 + (bits >> 8) % 255;
	struct kt_event *rec = synth_record(synth, cpu, type, time);

	fill_words(&rec->tid, sizeof(*rec) - offsetof(struct kt_event, tid), seed);
	if (bits >> 16 & 3) {
		rec->ip = SYNTH_TEXT + (bits >> 20 & 7);
		rec->caller = 0;
	} else {
		rec->flags = bits >> 24;
	}
	for (int items = (bits >> 32) % 10; items > 6; items--)
		add_any_item(synth, seed);
}

static struct kt_source *any_trace(u64 seed)
{
	u32 nr_cpus = 1 + synth_random(&seed) % 5, cpu = 0;
	u32 count = synth_random(&seed) % 30000;
	struct synth *synth = synth_new(nr_cpus);
	struct kt_trace *trace = synth_trace(synth);
	u64 time[5] = {};

	for (u32 i = 0; i < count; i++) {
		u64 bits = synth_random(&seed);

		if (bits % 50 == 0)
			cpu = (bits >> 8) % nr_cpus;
		if (bits % 4999 == 0)
			synth_lose(synth, cpu, bits >> 40);
		time[cpu] += any_word(&seed) % (bits % 100 ? 70000 : 1ULL << 44);
		add_any_record(synth, cpu, time[cpu], &seed);
		if (bits % 64 == 0)
			synth_call(synth, cpu, time[cpu], bits & 64 ? "vfs_read" : "", "caller");
	}
	for (u32 id = 1; id <= count % 4; id++)
		*kt_vec_push(&trace->layouts) = (struct kt_layout){
			.head.id = id, .nr_globals = 1, .globals = { { id, 8, 0, "jiffies" } },
		};
	fill_words(trace->config.cpus, sizeof(trace->config.cpus), &seed);
	return synth_source(synth);
}

static void expect_same(struct __test_metadata *_metadata, const struct digest *want,
			struct digest got)
{
	ASSERT_EQ(0, got.err)
		TH_LOG("%s", kt_error());
	EXPECT_STREQ("", got.damage);
	EXPECT_EQ(want->records, got.records);
	EXPECT_EQ(want->timeline, got.timeline);
	EXPECT_EQ(want->metadata, got.metadata);
	EXPECT_TRUE(got.final);
}

static void expect_file_holds(struct __test_metadata *_metadata, const char *path,
			      const struct digest *want)
{
	struct kt_source *source;

	expect_same(_metadata, want, digest_pipe(path));
	ASSERT_EQ(0, kt_file_open(path, &source));
	EXPECT_TRUE(source->trace.totals_final);
	EXPECT_EQ(want->metadata, digest_trace(&source->trace));
	expect_same(_metadata, want, digest_source(source));
	ASSERT_EQ(0, source->ops->rewind(source));
	remove("copy.kt");
	ASSERT_EQ(0, kt_file_save(source, "copy.kt"));
	kt_source_close(source);
	expect_same(_metadata, want, digest_file("copy.kt"));
}

static void expect_round_trip(struct __test_metadata *_metadata, struct kt_source *source)
{
	struct digest want = digest_source(source);

	source->ops->rewind(source);
	remove("saved.kt");
	ASSERT_EQ(0, kt_file_save(source, "saved.kt"));
	kt_source_close(source);
	expect_file_holds(_metadata, "saved.kt", &want);
}

TEST(any_records_and_items)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++)
		expect_round_trip(_metadata, any_trace(seed));
}

TEST(no_records)
{
	expect_round_trip(_metadata, synth_source(synth_new(2)));
}

TEST(many_rounds_of_watermarks)
{
	expect_round_trip(_metadata, synth_workload(1, 4, 1000000));
}

TEST(many_cpus)
{
	expect_round_trip(_metadata, synth_workload(2, 300, 600000));
}

TEST(lists_that_take_several_chunks)
{
	struct synth *synth = synth_new(1);
	struct kt_trace *trace = synth_trace(synth);

	for (u32 id = 1; id <= 200; id++)
		kt_vec_push(&trace->layouts)->head.id = id;
	for (u64 time = 1; time <= 40000; time++)
		kt_trace_add_clock(trace, (struct kt_clock_pair){ time, time });
	expect_round_trip(_metadata, synth_source(synth));
}

TEST(the_largest_record)
{
	static u64 values[(KT_BLOCK_SIZE - sizeof(struct kt_event)) / sizeof(u64) - 2];
	struct synth *synth = synth_new(1);
	u64 seed = 3;

	for (u64 time = 1; time < 40; time++) {
		for (size_t i = 0; i < ARRAY_SIZE(values); i++)
			values[i] = synth_random(&seed);
		synth_record(synth, 0, KT_EVENT_SAMPLE, time);
		synth_part(synth, 200, 0, 0, values, sizeof(values));
	}
	expect_round_trip(_metadata, synth_source(synth));
}

TEST(records_that_compress_to_nothing)
{
	struct synth *synth = synth_new(1);

	for (u64 time = 1; time < 50000; time++)
		synth_call(synth, 0, time, "spin", "loop");
	expect_round_trip(_metadata, synth_source(synth));
}

#define THREADS	4

static struct kt_source *threads_workload(void)
{
	return synth_workload(4, THREADS, 1500000);
}

struct drainer {
	pthread_t thread;
	struct kt_writer *writer;
	u32 cpu;
	int err;
};

static void *drain_one_cpu(void *arg)
{
	struct drainer *drainer = arg;
	struct kt_encoder *encoder = kt_encoder_new(drainer->writer);
	struct kt_source *source = threads_workload();
	struct kt_batch *batch;

	while (source->ops->next(source, &batch) > 0) {
		if (batch->cpu == drainer->cpu)
			drainer->err |= kt_encoder_add(encoder, batch);
		free(batch);
	}
	drainer->err |= kt_encoder_flush(encoder);
	kt_encoder_free(encoder);
	kt_source_close(source);
	return NULL;
}

TEST(threads_that_run_far_ahead_of_each_other)
{
	struct kt_source *source = threads_workload();
	struct digest want = digest_source(source);
	struct drainer drainers[THREADS];
	struct kt_writer *writer;

	ASSERT_EQ(0, kt_writer_open("threads.kt", &writer));
	ASSERT_EQ(0, kt_writer_metadata(writer, &source->trace));
	for (u32 cpu = 0; cpu < THREADS; cpu++) {
		drainers[cpu] = (struct drainer){ .writer = writer, .cpu = cpu };
		pthread_create(&drainers[cpu].thread, NULL, drain_one_cpu, &drainers[cpu]);
	}
	for (u32 cpu = 0; cpu < THREADS; cpu++) {
		pthread_join(drainers[cpu].thread, NULL);
		EXPECT_EQ(0, drainers[cpu].err);
	}
	ASSERT_EQ(0, kt_writer_close(writer, &source->trace));
	kt_source_close(source);
	expect_file_holds(_metadata, "threads.kt", &want);
}

static struct kt_image *add_module(struct kt_trace *trace, u64 load_time)
{
	struct kt_image *image = kt_zalloc(1, sizeof(*image));

	*image = (struct kt_image){ .id = load_time, .name = "late", .load_time = load_time };
	image->strings = kt_strdup("work");
	image->symbols = kt_alloc(sizeof(*image->symbols));
	image->symbols[0] = (struct kt_symbol){ 0xffffffffc0000000ULL, 64, 0, image->strings };
	image->nr_symbols = 1;
	kt_symtab_add(&trace->symtab, image);
	return image;
}

TEST(metadata_that_arrives_during_a_run)
{
	struct kt_source *source = synth_workload(5, 1, 5000);
	struct kt_trace *trace = &source->trace;
	struct digest want = digest_source(source);
	struct kt_image *module = NULL;
	struct kt_encoder *encoder;
	struct kt_writer *writer;
	struct kt_batch *batch;

	ASSERT_EQ(0, kt_writer_open("run.kt", &writer));
	encoder = kt_encoder_new(writer);
	trace->clock.n = 0;
	for (source->ops->rewind(source); source->ops->next(source, &batch) > 0; free(batch)) {
		u64 now = source->watermark;

		if (module) {
			kt_symtab_set_times(&trace->symtab, module, now - 2, now - 1);
			module->build_id[module->build_id_bytes++] = 0xb1;
		}
		module = add_module(trace, now);
		*kt_vec_push(&trace->clock) = (struct kt_clock_pair){ now, now + 7 };
		kt_vec_push(&trace->layouts)->head.id = source->done;
		trace->points.at[0].hits++;

		ASSERT_EQ(0, kt_writer_metadata(writer, trace));
		ASSERT_EQ(0, kt_encoder_add(encoder, batch));
		ASSERT_EQ(0, kt_encoder_flush(encoder));
		ASSERT_EQ(0, kt_writer_totals(writer, trace));
		ASSERT_EQ(0, kt_writer_watermark(writer, now));
	}
	kt_encoder_free(encoder);
	ASSERT_EQ(0, kt_writer_close(writer, trace));
	want.metadata = digest_trace(trace);
	kt_source_close(source);
	expect_file_holds(_metadata, "run.kt", &want);
}

TEST_HARNESS_MAIN
