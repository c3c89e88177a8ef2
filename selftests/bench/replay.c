// SPDX-License-Identifier: GPL-2.0-only
/*
 * replay FILE: how fast one thread drains the records of a trace file from
 * rings into another file, and how fast it reads them.
 *
 * Prints "NAME VALUE" lines. Rates are millions of records for each second of
 * CPU time, in the best of several passes.
 */
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib/file/file.h"
#include "lib/live/ring.h"
#include "lib/native_ring.h"
#include "lib/rows/merge.h"

#define PASSES		5
#define MAX_RECORDS	2000000
/* As much as a reader takes between flushes. */
#define STEP_BYTES	(1 << 20)

struct lane {
	struct kt_ring_head *ring;
	struct kt_ring_reader reader;
	size_t unread_bytes;
};

struct replay {
	struct kt_source *source;
	KT_VEC(struct kt_batch *) batches;
	u64 records;
};

static void check(int err)
{
	if (err < 0) {
		kt_warn("%s", kt_error());
		exit(1);
	}
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void load(struct replay *replay, const char *path)
{
	struct kt_batch *batch;
	int got = 0;

	check(kt_file_open(path, &replay->source));
	while (replay->records < MAX_RECORDS &&
	       (got = replay->source->ops->next(replay->source, &batch)) > 0) {
		*kt_vec_push(&replay->batches) = batch;
		replay->records += batch->count;
	}
	check(got);
	if (replay->source->damage[0] || !replay->records)
		check(kt_fail(EINVAL, "%s is damaged or holds no records", path));
}

static void fill(struct lane *lane, const struct kt_info *info, const struct kt_batch *batch)
{
	if (!lane->ring) {
		lane->ring = native_ring_new(NATIVE_DEFAULT_BLOCKS, true);
		lane->ring->cpu = batch->cpu;
		check(kt_ring_reader_init(&lane->reader, info, lane->ring,
					  native_ring_bytes(NATIVE_DEFAULT_BLOCKS)));
	}
	kt_batch_each(rec, batch) {
		struct kt_claim claim;

		if (!kt_ring_reserve(lane->ring, rec->size, false, &claim))
			check(kt_fail(ENOBUFS, "a batch does not fit in a ring"));
		/* An event is near enough to a record to cost the same. */
		memcpy(claim.rec, rec, rec->size);
		kt_ring_commit(lane->ring, &claim);
	}
	lane->unread_bytes += batch->bytes;
}

/* What a reader thread of ktracer -o does. Returns the seconds that it took. */
static double drain(struct lane *lane, struct kt_encoder *encoder)
{
	double start = cpu_seconds();
	struct kt_batch *batch;
	int got;

	while ((got = kt_ring_read(&lane->reader, &batch)) > 0) {
		check(kt_encoder_add(encoder, batch));
		free(batch);
	}
	check(got);
	check(kt_encoder_flush(encoder));
	check(kt_ring_consume(lane->ring, lane->reader.index));
	lane->unread_bytes = 0;
	return cpu_seconds() - start;
}

static double fill_and_drain(const struct replay *replay, struct kt_encoder *encoder)
{
	struct lane *lanes = kt_zalloc(KT_MAX_CPUS, sizeof(*lanes));
	double seconds = 0;
	u64 drained = 0;

	kt_vec_each(batch, &replay->batches) {
		struct lane *lane = &lanes[(*batch)->cpu];

		fill(lane, &replay->source->trace.info, *batch);
		if (lane->unread_bytes >= STEP_BYTES)
			seconds += drain(lane, encoder);
	}
	for (struct lane *lane = lanes; lane < lanes + KT_MAX_CPUS; lane++) {
		if (lane->ring)
			seconds += drain(lane, encoder);
		drained += lane->reader.index;
		free(lane->ring);
	}
	free(lanes);
	if (drained != replay->records)
		check(kt_fail(EIO, "drained %llu records of %llu", drained, replay->records));
	return seconds;
}

/* Redirects stdout to @fd, writes the trace there, and returns the seconds that draining took. */
static double encode(const struct replay *replay, int fd, off_t *bytes)
{
	int saved_stdout = dup(STDOUT_FILENO);
	struct kt_encoder *encoder;
	struct kt_writer *writer;
	double seconds;

	lseek(fd, 0, SEEK_SET);
	dup2(fd, STDOUT_FILENO);
	check(kt_writer_open("-", &writer));
	dup2(saved_stdout, STDOUT_FILENO);
	close(saved_stdout);
	check(kt_writer_metadata(writer, &replay->source->trace));
	*bytes = -lseek(fd, 0, SEEK_CUR);

	encoder = kt_encoder_new(writer);
	seconds = fill_and_drain(replay, encoder);
	kt_encoder_free(encoder);

	*bytes += lseek(fd, 0, SEEK_CUR);
	check(kt_writer_close(writer, NULL));
	return seconds;
}

static double decode_and_merge(struct kt_source *source, u64 *records)
{
	double start = cpu_seconds();
	struct kt_merge *merge;
	struct kt_row row = {};
	int got;

	check(source->ops->rewind(source));
	merge = kt_merge_new(source);
	for (*records = 0; (got = kt_merge_next(merge, &row)) > 0; ++*records)
		;
	check(got);
	kt_merge_free(merge);
	return cpu_seconds() - start;
}

int main(int argc, char **argv)
{
	double encode_seconds = 1e9, decode_seconds = 1e9;
	int fd = memfd_create("replay", MFD_CLOEXEC);
	struct replay replay = {};
	off_t bytes;
	u64 records;

	if (argc != 2) {
		kt_warn("usage: replay FILE");
		return 2;
	}
	if (fd < 0)
		check(kt_fail_errno("cannot make a file in memory"));
	load(&replay, argv[1]);
	if (!replay.source->ops->rewind)
		check(kt_fail(ESPIPE, "%s is not a regular file", argv[1]));

	for (int pass = 0; pass < PASSES; pass++) {
		double seconds = encode(&replay, fd, &bytes);

		encode_seconds = KT_MIN(encode_seconds, seconds);
	}
	kt_vec_each(batch, &replay.batches)
		free(*batch);
	free(replay.batches.at);
	for (int pass = 0; pass < PASSES; pass++) {
		double seconds = decode_and_merge(replay.source, &records);

		decode_seconds = KT_MIN(decode_seconds, seconds);
	}

	printf("records %llu\n", records);
	printf("drain_mrecords_per_sec %.1f\n", (double)replay.records / encode_seconds / 1e6);
	printf("encoded_bytes_per_record %.2f\n", (double)bytes / (double)replay.records);
	printf("file_bytes_per_record %.2f\n", (double)replay.source->total / (double)records);
	printf("decode_merge_mrecords_per_sec %.1f\n", (double)records / decode_seconds / 1e6);
	kt_source_close(replay.source);
	return 0;
}
