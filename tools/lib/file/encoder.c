// SPDX-License-Identifier: GPL-2.0-only
/* Gathers each CPU's records until they make a chunk. */
#include "lib/file/codec.h"
#include "lib/file/writer.h"

/* A reader holds a decoded chunk for each CPU, so many CPUs get smaller chunks. */
#define BYTES_FOR_ALL_CPUS	(16 << 20)

struct kt_encoder {
	struct kt_writer *writer;
	const struct kt_trace *followed;
	struct kt_coder *coder;
	KT_VEC(struct stage { struct kt_batch *batch; size_t room; }) stages;	/* by CPU */
};

struct kt_encoder *kt_encoder_new(struct kt_writer *writer)
{
	struct kt_encoder *encoder = kt_zalloc(1, sizeof(*encoder));

	encoder->writer = writer;
	encoder->coder = kt_coder_new();
	return encoder;
}

void kt_encoder_free(struct kt_encoder *encoder)
{
	if (!encoder)
		return;
	kt_vec_each(stage, &encoder->stages)
		free(stage->batch);
	free(encoder->stages.at);
	kt_coder_free(encoder->coder);
	free(encoder);
}

void kt_encoder_follow(struct kt_encoder *encoder, const struct kt_trace *trace)
{
	encoder->followed = trace;
}

static struct stage *stage_of(struct kt_encoder *encoder, u32 cpu)
{
	struct stage *stage;

	while (encoder->stages.n <= cpu)
		kt_vec_push(&encoder->stages);
	stage = &encoder->stages.at[cpu];
	if (!stage->batch) {
		size_t share = BYTES_FOR_ALL_CPUS / (kt_writer_nr_rings(encoder->writer) ?: 1);

		/* A block holds the largest record that there can be. */
		stage->room = KT_MIN(KT_MAX(share, KT_BLOCK_SIZE), KT_ENCODE_MAX_BYTES);
		stage->batch = kt_batch_alloc(stage->room);
		stage->batch->cpu = cpu;
	}
	return stage;
}

static int write_staged(struct kt_encoder *encoder, struct kt_batch *staged)
{
	struct kt_chunk *chunk;
	int err;

	if (!staged || !staged->count)
		return 0;
	err = kt_records_encode(encoder->coder, staged, &chunk);
	staged->count = 0;
	staged->bytes = 0;
	if (!err && encoder->followed)
		err = kt_writer_metadata(encoder->writer, encoder->followed);
	return err ?: kt_writer_chunk(encoder->writer, chunk);
}

u16 kt_event_copy_for_file(struct kt_event *to, const struct kt_event *event)
{
	*to = *event;
	to->size = sizeof(*to);
	kt_event_each_part(part, event) {
		if (part->type == KT_PART_USER_STATE)
			continue;
		memcpy((char *)to + to->size, part, part->size);
		to->size += part->size;
	}
	return to->size;
}

int kt_encoder_add(struct kt_encoder *encoder, const struct kt_batch *batch)
{
	struct stage *stage = stage_of(encoder, batch->cpu);
	struct kt_batch *staged = stage->batch;
	u64 seq = batch->first_seq;

	/* Most batches have no parts to leave out, and simply follow on. */
	if (batch->bytes == batch->count * sizeof(struct kt_event) &&
	    staged->first_seq + staged->count == seq &&
	    staged->bytes + batch->bytes <= stage->room) {
		memcpy((void *)staged->data + staged->bytes, batch->data, batch->bytes);
		staged->bytes += batch->bytes;
		staged->count += batch->count;
		return 0;
	}
	kt_batch_each(event, batch) {
		if (unlikely(staged->first_seq + staged->count != seq ||
			     staged->bytes + event->size > stage->room)) {
			int err = write_staged(encoder, staged);

			if (err)
				return err;
			staged->first_seq = seq;
		}
		staged->bytes += kt_event_copy_for_file((void *)staged->data + staged->bytes,
							event);
		staged->count++;
		seq++;
	}
	return 0;
}

int kt_encoder_flush(struct kt_encoder *encoder)
{
	kt_vec_each(stage, &encoder->stages) {
		int err = write_staged(encoder, stage->batch);

		if (err)
			return err;
	}
	return 0;
}
