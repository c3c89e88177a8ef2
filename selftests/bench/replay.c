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

#include "lib/file/writer.h"
#include "lib/live/transcode.h"
#include "lib/native_ring.h"
#include "lib/rows/merge.h"

#define PASSES		5
#define MAX_RECORDS	2000000
#define STEP_BYTES	(1 << 20)

struct lane {
	struct kt_ring_head *ring;
	struct kt_ring_reader reader;
	struct kt_transcoder *coder;
	size_t unread_bytes;
};

/* Where the streams go, and the CPU time of each stage. */
struct output {
	struct kt_writer *writer;
	struct kt_packer packer;
	double read_seconds, write_seconds;
	u64 stream_bytes;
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

/* An event is near enough to its record to cost the same. */
static void put_record(struct kt_ring_head *ring, const struct kt_event *event)
{
	bool is_short = event->type == KT_EVENT_RETURN && !event->sp && !kt_event_has_parts(event);
	u16 size = is_short ? sizeof(struct kt_short_return) : event->size;
	struct kt_short_return *brief;
	struct kt_claim claim;

	if (!kt_ring_reserve(ring, size, false, &claim))
		check(kt_fail(ENOBUFS, "a batch does not fit in a ring"));
	memcpy(claim.rec, event, size);
	if (is_short) {
		brief = (void *)claim.rec;
		brief->size = size;
		brief->type = KT_REC_SHORT_RETURN;
		brief->value = event->ret.value;
		brief->entry_time = event->ret.entry_time;
	}
	kt_ring_commit(ring, &claim);
}

static void fill(struct lane *lane, const struct kt_info *info, const struct kt_batch *batch)
{
	if (!lane->ring) {
		lane->ring = native_ring_new(NATIVE_DEFAULT_BLOCKS, true);
		lane->ring->cpu = batch->cpu;
		check(kt_ring_reader_init(&lane->reader, info, lane->ring,
					  native_ring_bytes(NATIVE_DEFAULT_BLOCKS)));
		lane->coder = kt_transcoder_new(info, KT_RECORDS_MAX_BYTES, NULL, NULL);
		check(lane->coder ? 0 : -ENOMEM);
	}
	kt_batch_each(event, batch)
		put_record(lane->ring, event);
	lane->unread_bytes += batch->bytes;
}

/* What the writing thread of ktracer -o does. */
static void write_chunk(struct lane *lane, struct output *output)
{
	double start = cpu_seconds();
	struct kt_streams streams;
	struct kt_chunk *chunk;

	if (!kt_transcoder_end(lane->coder, &streams))
		return;
	check(kt_streams_pack(&output->packer, &streams, false, &chunk));
	output->stream_bytes += chunk->head.expanded;
	check(kt_writer_chunk(output->writer, chunk));
	check(kt_ring_consume(lane->ring, lane->reader.index));
	output->write_seconds += cpu_seconds() - start;
}

/* What its readers do. */
static void drain(struct lane *lane, struct output *output)
{
	double start = cpu_seconds() - output->write_seconds;
	struct kt_ring_span span;
	int got;

	while ((got = kt_ring_peek(&lane->reader, &span)) > 0) {
		check(kt_transcoder_add(lane->coder, &span));
		kt_ring_skip(&lane->reader, &span);
		if (span.count)
			write_chunk(lane, output);
	}
	check(got);
	lane->unread_bytes = 0;
	output->read_seconds += cpu_seconds() - output->write_seconds - start;
}

static void fill_and_drain(const struct replay *replay, struct output *output)
{
	struct lane *lanes = kt_zalloc(KT_MAX_CPUS, sizeof(*lanes));
	u64 drained = 0;

	kt_vec_each(batch, &replay->batches) {
		struct lane *lane = &lanes[(*batch)->cpu];

		fill(lane, &replay->source->trace.info, *batch);
		if (lane->unread_bytes >= STEP_BYTES)
			drain(lane, output);
	}
	for (struct lane *lane = lanes; lane < lanes + KT_MAX_CPUS; lane++) {
		if (!lane->ring)
			continue;
		drain(lane, output);
		write_chunk(lane, output);
		drained += lane->reader.index;
		kt_transcoder_free(lane->coder);
		free(lane->ring);
	}
	free(lanes);
	if (drained != replay->records)
		check(kt_fail(EIO, "drained %llu records of %llu", drained, replay->records));
}

/* Writes the trace to @fd, by way of stdout. Returns the bytes that its records take. */
static off_t encode(const struct replay *replay, int fd, struct output *output)
{
	int saved_stdout = dup(STDOUT_FILENO);
	off_t bytes;

	*output = (struct output){};
	lseek(fd, 0, SEEK_SET);
	dup2(fd, STDOUT_FILENO);
	check(kt_writer_open("-", &output->writer));
	dup2(saved_stdout, STDOUT_FILENO);
	close(saved_stdout);
	check(kt_writer_metadata(output->writer, &replay->source->trace));
	bytes = -lseek(fd, 0, SEEK_CUR);

	fill_and_drain(replay, output);
	kt_packer_free(&output->packer);

	bytes += lseek(fd, 0, SEEK_CUR);
	check(kt_writer_close(output->writer, NULL));
	return bytes;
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
	double read_seconds = 1e9, write_seconds = 1e9, decode_seconds = 1e9;
	int fd = memfd_create("replay", MFD_CLOEXEC);
	struct replay replay = {};
	struct output output;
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
		bytes = encode(&replay, fd, &output);
		read_seconds = KT_MIN(read_seconds, output.read_seconds);
		write_seconds = KT_MIN(write_seconds, output.write_seconds);
	}
	kt_vec_each(batch, &replay.batches)
		free(*batch);
	free(replay.batches.at);
	for (int pass = 0; pass < PASSES; pass++) {
		double seconds = decode_and_merge(replay.source, &records);

		decode_seconds = KT_MIN(decode_seconds, seconds);
	}

	printf("records %llu\n", records);
	printf("drain_mrecords_per_sec %.1f\n", (double)replay.records / read_seconds / 1e6);
	printf("write_mrecords_per_sec %.1f\n", (double)replay.records / write_seconds / 1e6);
	printf("held_bytes_per_record %.2f\n",
	       (double)output.stream_bytes / (double)replay.records);
	printf("encoded_bytes_per_record %.2f\n", (double)bytes / (double)replay.records);
	printf("file_bytes_per_record %.2f\n", (double)replay.source->total / (double)records);
	printf("decode_merge_mrecords_per_sec %.1f\n", (double)records / decode_seconds / 1e6);
	kt_source_close(replay.source);
	return 0;
}
