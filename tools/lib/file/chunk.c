// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/chunk.h"

#include <zlib.h>

#define RECORDS_LEVEL	1
#define METADATA_LEVEL	3

u32 kt_chunk_crc(const void *data, size_t bytes)
{
	return crc32_z(0, data, bytes);
}

static u32 head_crc(const struct kt_chunk_head *head)
{
	return kt_chunk_crc(head, offsetof(struct kt_chunk_head, head_crc));
}

void kt_chunk_seal(struct kt_chunk_head *head, u32 number)
{
	head->number = number;
	head->head_crc = head_crc(head);
}

bool kt_chunk_head_intact(const struct kt_chunk_head *head)
{
	return !memcmp(head->magic, KT_CHUNK_MAGIC, sizeof(head->magic)) &&
	       head->head_crc == head_crc(head);
}

bool kt_chunk_within_limits(const struct kt_chunk_head *head)
{
	return head->stored <= KT_CHUNK_MAX_BYTES && head->plain <= head->stored &&
	       head->expanded <= KT_CHUNK_MAX_BYTES && kt_chunk_may_yield(head, head->expanded);
}

static int append_frame(struct kt_packer *packer, const struct iovec *frame, int level)
{
	size_t bytes = ZSTD_compressBound(frame->iov_len);

	packer->zstd = packer->zstd ?: ZSTD_createCCtx();
	if (!packer->zstd)
		return kt_fail(ENOMEM, "cannot compress the trace: out of memory");
	bytes = ZSTD_compressCCtx(packer->zstd, kt_out_reserve(&packer->out, bytes), bytes,
				  frame->iov_base, frame->iov_len, level);
	if (ZSTD_isError(bytes))
		return kt_fail(EIO, "cannot compress the trace: %s", ZSTD_getErrorName(bytes));
	packer->out.pos += bytes;
	return 0;
}

/* A zstd frame of raw blocks, as RFC 8878 lays it out. The library has no way to ask for one. */
static void append_raw_frame(struct kt_out *out, const struct iovec *frame)
{
	const u8 one_segment_with_a_u32_size = 0xa0;
	u32 magic = ZSTD_MAGICNUMBER, left = frame->iov_len;

	kt_out_bytes(out, &magic, sizeof(magic));
	kt_out_bytes(out, &one_segment_with_a_u32_size, 1);
	kt_out_bytes(out, &left, sizeof(left));
	do {
		u32 bytes = KT_MIN(left, ZSTD_BLOCKSIZE_MAX), head = bytes << 3 | (bytes == left);

		kt_out_bytes(out, &head, 3);
		kt_out_bytes(out, frame->iov_base + frame->iov_len - left, bytes);
		left -= bytes;
	} while (left);
}

/* Data that compresses too well is padded, to stay within KT_CHUNK_MAX_RATIO. */
static void pad(struct kt_out *out, size_t yield)
{
	size_t least = (yield + KT_CHUNK_MAX_RATIO - 1) / KT_CHUNK_MAX_RATIO;

	if (kt_out_length(out) < least) {
		u32 frame[2] = { ZSTD_MAGIC_SKIPPABLE_START, least - kt_out_length(out) };

		kt_out_bytes(out, frame, sizeof(frame));
		kt_out_repeat(out, 0, frame[1]);
	}
}

int kt_chunk_pack(struct kt_packer *packer, const struct kt_chunk_parts *parts,
		  struct kt_chunk **chunk)
{
	int level = kt_chunk_has_records(parts->type) ? RECORDS_LEVEL : METADATA_LEVEL;
	struct kt_out *out = &packer->out;
	size_t expanded = 0, stored;

	kt_out_reset(out);
	kt_out_repeat(out, 0, sizeof(**chunk));
	kt_out_bytes(out, parts->plain.iov_base, parts->plain.iov_len);
	for (size_t i = 0; i < parts->nr_frames; i++) {
		int err = 0;

		if (parts->raw)
			append_raw_frame(out, &parts->frames[i]);
		else
			err = append_frame(packer, &parts->frames[i], level);
		if (err)
			return err;
		expanded += parts->frames[i].iov_len;
	}
	pad(out, KT_MAX(expanded, parts->yield));

	stored = kt_out_length(out) - sizeof(**chunk);
	if (KT_MAX(stored, expanded) > KT_CHUNK_MAX_BYTES)
		return kt_fail(EFBIG, "part of the trace is past the limit of %d MiB for a chunk",
			       KT_CHUNK_MAX_BYTES >> 20);
	*chunk = (struct kt_chunk *)out->buf;
	(*chunk)->head = (struct kt_chunk_head){
		.magic = KT_CHUNK_MAGIC,
		.type = parts->type,
		.flags = parts->flags,
		.stored = stored,
		.plain = parts->plain.iov_len,
		.expanded = expanded,
		.body_crc = kt_chunk_crc((*chunk)->body, stored),
	};
	return 0;
}

void kt_packer_free(struct kt_packer *packer)
{
	ZSTD_freeCCtx(packer->zstd);
	kt_out_close(&packer->out);
}

const u8 *kt_chunk_unpack(struct kt_unpacker *unpacker, const struct kt_chunk *chunk)
{
	const struct kt_chunk_head *head = &chunk->head;

	unpacker->zstd = unpacker->zstd ?: ZSTD_createDCtx();
	kt_vec_reserve(&unpacker->buf, head->expanded + KT_UNPACK_PADDING);
	if (!unpacker->zstd ||
	    ZSTD_decompressDCtx(unpacker->zstd, unpacker->buf.at, head->expanded,
				chunk->body + head->plain,
				head->stored - head->plain) != head->expanded)
		return NULL;
	memset(unpacker->buf.at + head->expanded, 0, KT_UNPACK_PADDING);
	return unpacker->buf.at;
}

void kt_unpacker_free(struct kt_unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker->buf.at);
	*unpacker = (struct kt_unpacker){};
}
