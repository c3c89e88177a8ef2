/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The coding of KT_CHUNK_CHAINED, which docs/file-format.md defines. It is quick to write,
 * and small even if nothing compresses it. Beyond what codec.h describes, it guesses which
 * site comes next, how far the stack pointer moves, and which entry a return belongs to.
 *
 * live/transcode.c writes it, straight from a ring, and chain.c reads it.
 */
#ifndef KT_FILE_CHAIN_H
#define KT_FILE_CHAIN_H

#include "lib/file/codec.h"

/* An event's words are corrected in groups: its head, its body, then its parts. */
#define KT_CHAIN_GROUP_WORDS	8
#define KT_CHAIN_BODY		KT_WORD(sp)
#define KT_CHAIN_BODY_WORDS	(KT_FIXED_WORDS - KT_CHAIN_BODY)
/* In the mask of a body: the site is not the guessed one, or the head needs correcting. */
#define KT_CHAIN_JUMP		0x80
/* With the site's number that then follows: the head needs correcting. */
#define KT_CHAIN_HEAD		0x8000
/* Open calls. The index wraps, so deeper ones only make for wrong guesses. */
#define KT_CHAIN_DEPTH		256

#define KT_CHAIN_MAX_RECORDS	(KT_RECORDS_MAX_BYTES / sizeof(struct kt_event))

_Static_assert(KT_CHAIN_BODY == KT_CHAIN_GROUP_WORDS && KT_CHAIN_MAX_RECORDS < KT_CHAIN_HEAD,
	       "saved traces would be misread");

/* A finished chunk's streams, before they are compressed. */
struct kt_streams {
	struct kt_file_records plain;
	struct iovec frames[KT_NR_STREAMS];
};

/* As kt_chunk_pack(). With @raw, it spends no time on compressing. */
static inline int kt_streams_pack(struct kt_packer *packer, const struct kt_streams *streams,
				  bool raw, struct kt_chunk **chunk)
{
	struct kt_chunk_parts parts = {
		.type = KT_CHUNK_CHAINED,
		.flags = KT_CHUNKF_NEEDED,
		.plain = { (void *)&streams->plain, sizeof(streams->plain) },
		.frames = streams->frames,
		.nr_frames = KT_NR_STREAMS,
		.yield = streams->plain.bytes,
		.raw = raw,
	};

	return kt_chunk_pack(packer, &parts, chunk);
}

/* Expands @streams to the events that fill @batch. Returns false if they are malformed. */
bool kt_chain_decode(const struct kt_file_records *plain, const u8 *streams,
		     struct kt_batch *batch);

#endif
