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

/* Ones in the bytes of @word up to its first NUL, and perhaps in part of that. */
static u64 up_to_nul(u64 word)
{
	u64 nuls = (word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL;

	return (nuls & -nuls) - 1;
}

/* A program's registers and stack may hold its secrets, so no file gets them. */
static void copy_items(struct kt_record *to, const struct kt_record *rec)
{
	to->size = sizeof(*to);
	kt_record_each_item(item, rec) {
		if (item->type == KT_ITEM_USER_STATE)
			continue;
		memcpy((char *)to + to->size, item, item->size);
		to->size += item->size;
	}
}

/* Clears what means nothing: it would cost space, and might be somebody's old data. */
static u16 copy_record(struct kt_record *to, const struct kt_record *rec, u32 psr_mask)
{
	u64 comm[2], keep;

	*to = *rec;
	if (unlikely(rec->size > sizeof(*rec)))
		copy_items(to, rec);
	to->commit = 0;
	to->psr = rec->psr & psr_mask;

	memcpy(comm, rec->comm, sizeof(comm));
	keep = up_to_nul(comm[0]);
	comm[0] &= keep;
	comm[1] &= keep == ~0ULL ? up_to_nul(comm[1]) : 0;
	memcpy(to->comm, &comm[0], sizeof(comm[0]));
	memcpy(to->comm + sizeof(comm[0]), &comm[1], sizeof(comm[1]));
	return to->size;
}

int kt_encoder_add(struct kt_encoder *encoder, const struct kt_batch *batch)
{
	u32 psr_mask = kt_writer_psr_mask(encoder->writer);
	struct stage *stage = stage_of(encoder, batch->cpu);
	struct kt_batch *staged = stage->batch;
	u64 seq = batch->first_seq;

	kt_batch_each(rec, batch) {
		if (unlikely(staged->first_seq + staged->count != seq ||
			     staged->bytes + rec->size > stage->room)) {
			int err = write_staged(encoder, staged);

			if (err)
				return err;
			staged->first_seq = seq;
		}
		staged->bytes += copy_record((void *)staged->data + staged->bytes, rec, psr_mask);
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
