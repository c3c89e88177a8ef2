// SPDX-License-Identifier: GPL-2.0-only
/* The spool between a drain and its file, with an output that stalls or breaks. */
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/record/spool.h"
#include "lib/synth.h"

#define SPOOL_BYTES	(1 << 20)
#define NOISE_BYTES	50000
/* Enough to go round the spool several times. */
#define CHUNKS		100

FIXTURE(spool) {
	struct kt_spool *spool;
	struct kt_writer *writer;
	int ends[2];
	pthread_t feeder;
	u64 ticket;
	int err;
};

/* Nothing decodes these, so noise will do for their streams. */
static void *feed(void *arg)
{
	FIXTURE_DATA(spool) * self = arg;
	static u64 noise[NOISE_BYTES / sizeof(u64)];
	u64 seed = 1;

	for (u64 i = 0; i < CHUNKS && !self->err; i++) {
		struct kt_streams streams = { .plain = { .first_seq = i, .count = 1 } };

		for (size_t word = 0; word < ARRAY_SIZE(noise); word++)
			noise[word] = synth_random(&seed);
		streams.plain.stream_bytes[KT_STREAM_LITERALS] = sizeof(noise) - i;
		streams.frames[KT_STREAM_LITERALS] = (struct iovec){ noise, sizeof(noise) - i };
		self->err = kt_spool_put(self->spool, &streams, &self->ticket) ?:
			    kt_writer_watermark(self->writer, i + 1);
	}
	return NULL;
}

/* Leaves the spool full, and its feeder waiting. */
FIXTURE_SETUP(spool)
{
	char *path;

	ASSERT_EQ(0, pipe(self->ends));
	path = kt_format("/proc/self/fd/%d", self->ends[1]);
	ASSERT_EQ(0, kt_writer_open(path, &self->writer));
	free(path);
	close(self->ends[1]);
	ASSERT_EQ(0, kt_spool_new(SPOOL_BYTES, false, &self->spool));
	ASSERT_EQ(0, kt_spool_start(self->spool, self->writer));
	ASSERT_EQ(0, pthread_create(&self->feeder, NULL, feed, self));
	while (!kt_spool_stats(self->spool).waits)
		usleep(1000);
}

FIXTURE_TEARDOWN(spool)
{
	kt_writer_close(self->writer, NULL);
	kt_spool_free(self->spool);
}

static bool read_exactly(int fd, void *to, size_t bytes)
{
	for (ssize_t got; bytes; to += got, bytes -= got) {
		got = read(fd, to, bytes);
		if (got <= 0)
			return false;
	}
	return true;
}

TEST_F(spool, holds_what_a_stalled_output_cannot_take_and_keeps_the_order)
{
	static u64 body[2UL * NOISE_BYTES / sizeof(u64)];
	struct kt_spool_stats stats = kt_spool_stats(self->spool);
	struct kt_file_head file;

	EXPECT_GT(stats.held, SPOOL_BYTES - 2 * NOISE_BYTES);
	EXPECT_LE(stats.held, SPOOL_BYTES);

	ASSERT_TRUE(read_exactly(self->ends[0], &file, sizeof(file)));
	for (u32 i = 0; i < 2 * CHUNKS; i++) {
		struct kt_chunk_head head;

		ASSERT_TRUE(read_exactly(self->ends[0], &head, sizeof(head)));
		ASSERT_TRUE(kt_chunk_head_intact(&head));
		ASSERT_TRUE(read_exactly(self->ends[0], body, head.stored));
		ASSERT_EQ(head.body_crc, kt_chunk_crc(body, head.stored));
		ASSERT_EQ(i, head.number);
		ASSERT_EQ(i % 2 ? KT_CHUNK_WATERMARK : KT_CHUNK_CHAINED, head.type);
		ASSERT_EQ((i + 1) / 2, body[0]);
	}
	pthread_join(self->feeder, NULL);
	EXPECT_EQ(0, self->err ?: kt_spool_stop(self->spool));
	EXPECT_TRUE(kt_spool_wrote(self->spool, self->ticket));
	EXPECT_EQ(CHUNKS, kt_spool_stats(self->spool).records);
}

TEST_F(spool, a_broken_output_ends_the_wait_and_is_named)
{
	close(self->ends[0]);
	pthread_join(self->feeder, NULL);
	EXPECT_EQ(-EPIPE, self->err);
	EXPECT_FALSE(kt_spool_wrote(self->spool, self->ticket));
	EXPECT_EQ(-EPIPE, kt_spool_stop(self->spool));
	EXPECT_NE(NULL, strstr(kt_error(), "Broken pipe"));
}

TEST_HARNESS_MAIN
