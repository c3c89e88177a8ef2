// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file is a preamble of metadata, then records with watermarks and more metadata, then a
 * summary that repeats all metadata since the preamble. A reader can thus learn everything
 * except the records from the two ends of the file.
 */
#include "lib/file/writer.h"

#include <pthread.h>

#include "lib/base/barrier.h"
#include "lib/file/meta.h"
#include "lib/file/output.h"

/* How much of one kind of metadata is in the file. */
struct progress {
	size_t count, preamble_count;	/* of a list */
	u64 hash;			/* of a state */
};

struct kt_writer {
	u32 nr_rings;			/* read without the lock */
	pthread_mutex_t lock;		/* guards the rest */
	kt_divert_fn *divert;
	void *divert_data;
	/* While chunks are diverted, these three belong to the caller of kt_writer_emit(). */
	struct kt_output output;
	u64 offset;
	u32 nr_chunks;

	bool past_preamble;
	bool run_failed;
	u64 watermark;
	struct kt_failure failure;	/* every later call repeats it */
	struct kt_packer packer;
	struct kt_out fields;
	struct progress progress[];	/* for each of kt_meta_kinds[] */
};

static int unlock(struct kt_writer *writer)
{
	int err = kt_failure_repeat(&writer->failure);

	pthread_mutex_unlock(&writer->lock);
	return err;
}

static int put_bytes(struct kt_writer *writer, const void *data, size_t bytes)
{
	writer->offset += bytes;
	return kt_write_all(writer->output.fd, writer->output.name, data, bytes);
}

static bool ends_preamble(u16 type)
{
	return kt_chunk_has_records(type) || type == KT_CHUNK_WATERMARK;
}

int kt_writer_emit(struct kt_writer *writer, struct kt_chunk *chunk)
{
	u16 type = chunk->head.type;
	/* A run that never starts must create no file, and must not replace an older one. */
	bool started = ends_preamble(type) || type == KT_CHUNK_TOTALS;
	int err;

	kt_chunk_seal(&chunk->head, writer->nr_chunks++);
	err = put_bytes(writer, chunk, sizeof(*chunk) + chunk->head.stored);
	writer->output.has_records |= kt_chunk_has_records(type);
	if (!err && (type == KT_CHUNK_END || (started && !writer->output.staged)))
		err = kt_output_publish(&writer->output);
	return err;
}

static void put_chunk(struct kt_writer *writer, struct kt_chunk *chunk)
{
	writer->past_preamble |= ends_preamble(chunk->head.type);
	if (writer->failure.err)
		return;
	if (writer->divert)
		kt_failure_note(&writer->failure, writer->divert(writer->divert_data, chunk));
	else
		kt_failure_note(&writer->failure, kt_writer_emit(writer, chunk));
}

void kt_writer_divert(struct kt_writer *writer, kt_divert_fn *divert, void *data)
{
	pthread_mutex_lock(&writer->lock);
	writer->divert = divert;
	writer->divert_data = data;
	/* Records may now reach the file unseen. */
	writer->past_preamble = true;
	pthread_mutex_unlock(&writer->lock);
}

static void put_plain(struct kt_writer *writer, u16 type, const void *data, size_t bytes)
{
	struct kt_chunk_parts parts = { .type = type, .plain = { (void *)data, bytes } };
	struct kt_chunk *chunk;

	if (!kt_failure_note(&writer->failure, kt_chunk_pack(&writer->packer, &parts, &chunk)))
		put_chunk(writer, chunk);
}

static int pack_fields(struct kt_packer *packer, u16 type, const struct kt_out *fields,
		       struct kt_chunk **chunk)
{
	struct iovec frame = { fields->buf, kt_out_length(fields) };
	struct kt_chunk_parts parts = { .type = type, .frames = &frame, .nr_frames = 1 };

	return kt_chunk_pack(packer, &parts, chunk);
}

static void put_fields(struct kt_writer *writer, u16 type)
{
	struct kt_chunk *chunk;

	if (!kt_failure_note(&writer->failure,
			     pack_fields(&writer->packer, type, &writer->fields, &chunk)))
		put_chunk(writer, chunk);
}

static void put_kind(struct kt_writer *writer, const struct kt_meta_kind *kind,
		     const struct kt_trace *trace)
{
	struct progress *done = &writer->progress[kind - kt_meta_kinds];
	struct kt_out *fields = &writer->fields;
	u64 hash;

	if (kind->count_offset) {
		const size_t *count = (const void *)trace + kind->count_offset;

		while (done->count < *count) {
			kt_out_reset(fields);
			done->count += kind->put(fields, trace, done->count);
			put_fields(writer, kind->type);
		}
		if (!writer->past_preamble)
			done->preamble_count = done->count;
		return;
	}

	kt_out_reset(fields);
	kind->put(fields, trace, 0);
	hash = kt_hash_bytes(fields->buf, kt_out_length(fields)) | 1;
	if (hash != done->hash)
		put_fields(writer, kind->type);
	done->hash = hash;
}

static int open_writer(const char *path, bool staged, struct kt_writer **out)
{
	const struct kt_file_head head = { KT_FILE_MAGIC, KT_FILE_VERSION, ~KT_FILE_VERSION };
	struct kt_writer *writer;
	struct kt_output output;
	size_t nr_kinds = 0;
	int err = kt_output_open(&output, path, staged);

	if (err)
		return err;
	while (kt_meta_kinds[nr_kinds].type)
		nr_kinds++;
	writer = kt_zalloc(1, sizeof(*writer) + nr_kinds * sizeof(writer->progress[0]));
	kt_mutex_init(&writer->lock);
	writer->output = output;
	if (kt_failure_note(&writer->failure, put_bytes(writer, &head, sizeof(head))))
		return kt_writer_close(writer, NULL);
	*out = writer;
	return 0;
}

int kt_writer_open(const char *path, struct kt_writer **writer)
{
	return open_writer(path, false, writer);
}

int kt_writer_open_staged(const char *path, struct kt_writer **writer)
{
	return open_writer(path, true, writer);
}

static void put_summary(struct kt_writer *writer, const struct kt_trace *trace)
{
	for (const struct kt_meta_kind *kind = kt_meta_kinds; kind->type; kind++) {
		struct progress *done = &writer->progress[kind - kt_meta_kinds];

		done->count = done->preamble_count;
		done->hash = 0;
		put_kind(writer, kind, trace);
	}
}

int kt_writer_end(struct kt_writer *writer, const struct kt_trace *trace, bool totals_final,
		  const char *damage)
{
	struct kt_file_end end = {
		.summary_offset = writer->offset,
		.flags = (totals_final ? KT_END_TOTALS_FINAL : 0) |
			 (writer->run_failed || *damage ? KT_END_FAILED : 0),
	};
	int err;

	if (trace) {
		put_summary(writer, trace);
		if (*damage)
			put_plain(writer, KT_CHUNK_DAMAGE, damage, strlen(damage));
		end.offset = writer->offset;
		put_plain(writer, KT_CHUNK_END, &end, sizeof(end));
	}
	err = kt_output_close(&writer->output, kt_failure_repeat(&writer->failure));
	pthread_mutex_destroy(&writer->lock);
	kt_packer_free(&writer->packer);
	kt_out_close(&writer->fields);
	free(writer);
	return err;
}

void kt_writer_mark_failed(struct kt_writer *writer)
{
	writer->run_failed = true;
}

int kt_writer_close(struct kt_writer *writer, const struct kt_trace *trace)
{
	return kt_writer_end(writer, trace, true, "");
}

int kt_writer_metadata(struct kt_writer *writer, const struct kt_trace *trace)
{
	pthread_mutex_lock(&writer->lock);
	WRITE_ONCE(writer->nr_rings, trace->cpus.n ?: trace->info.nr_cpus);
	for (const struct kt_meta_kind *kind = kt_meta_kinds; kind->type; kind++)
		if (kind->type != KT_CHUNK_TOTALS)
			put_kind(writer, kind, trace);
	return unlock(writer);
}

/* Compressing every point takes a while, so it is done without the lock. */
int kt_writer_totals(struct kt_writer *writer, const struct kt_trace *trace)
{
	struct kt_out fields = {};
	struct kt_packer packer = {};
	struct kt_chunk *chunk;
	int err;

	kt_meta_kind(KT_CHUNK_TOTALS)->put(&fields, trace, 0);
	err = pack_fields(&packer, KT_CHUNK_TOTALS, &fields, &chunk);
	err = err ?: kt_writer_chunk(writer, chunk);
	kt_packer_free(&packer);
	kt_out_close(&fields);
	return err;
}

int kt_writer_watermark(struct kt_writer *writer, u64 time)
{
	pthread_mutex_lock(&writer->lock);
	if (time > writer->watermark) {
		writer->watermark = time;
		put_plain(writer, KT_CHUNK_WATERMARK, &time, sizeof(time));
	}
	return unlock(writer);
}

int kt_writer_chunk(struct kt_writer *writer, struct kt_chunk *chunk)
{
	pthread_mutex_lock(&writer->lock);
	put_chunk(writer, chunk);
	return unlock(writer);
}

u32 kt_writer_nr_rings(struct kt_writer *writer)
{
	return READ_ONCE(writer->nr_rings);
}
