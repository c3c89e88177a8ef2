/* SPDX-License-Identifier: GPL-2.0-only */
/* Compressing and checksumming one chunk, and the reverse. */
#ifndef KT_FILE_CHUNK_H
#define KT_FILE_CHUNK_H

#include <sys/uio.h>
#include <zstd.h>

#include "lib/file/format.h"
#include "lib/out/out.h"

struct kt_chunk {
	struct kt_chunk_head head;
	u8 body[];
};

/* What a chunk is made from. */
struct kt_chunk_parts {
	u16 type, flags;
	struct iovec plain;
	const struct iovec *frames;	/* each is compressed on its own */
	size_t nr_frames;
	size_t yield;			/* bytes decoded from it, if more than the frames hold */
	bool raw;			/* to save time, the frames are not compressed */
};

/* Zero it to start. One for each thread. */
struct kt_packer {
	ZSTD_CCtx *zstd;
	struct kt_out out;
};

/* The chunk lasts until the next call, and still needs kt_chunk_seal(). */
int kt_chunk_pack(struct kt_packer *packer, const struct kt_chunk_parts *parts,
		  struct kt_chunk **chunk);
void kt_packer_free(struct kt_packer *packer);
void kt_chunk_seal(struct kt_chunk_head *head, u32 number);

u32 kt_chunk_crc(const void *data, size_t bytes);
bool kt_chunk_head_intact(const struct kt_chunk_head *head);
bool kt_chunk_within_limits(const struct kt_chunk_head *head);

/* Zeros after the expanded bytes, so that a decoder need not check every read. */
#define KT_UNPACK_PADDING	256

/* Zero it to start. */
struct kt_unpacker {
	ZSTD_DCtx *zstd;
	KT_VEC(u8) buf;
};

/* The @head->expanded bytes, until the next call; NULL if the frames do not hold them. */
const u8 *kt_chunk_unpack(struct kt_unpacker *unpacker, const struct kt_chunk *chunk);
void kt_unpacker_free(struct kt_unpacker *unpacker);

#endif
