/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of a trace file. docs/file-format.md explains it. */
#ifndef KT_FILE_FORMAT_H
#define KT_FILE_FORMAT_H

#include <ktracer_probe.h>

#include "lib/sym/symtab.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are saved as they are");

/* Files hold the module's structs, so those may grow at the end but no field may move. */
#define KT_PIN(type, field, end) \
	_Static_assert(offsetof(struct type, field) + sizeof_field(struct type, field) == (end), \
		       "saved traces would be misread: add to struct " #type " only at its end")

KT_PIN(kt_info, max_ring_bytes, 48);
KT_PIN(kt_info, context, 72);
KT_PIN(kt_config, samplers, 3448);
KT_PIN(kt_layout, counters, 1552);
KT_PIN(kt_clock_pair, mono_ns, 16);
KT_PIN(kt_status, budget_ppm, 208);
KT_PIN(kt_cpu_status, failed_samplers, 136);
KT_PIN(kt_point, removed_rate, 72);
KT_PIN(kt_probe, tests, 1368);

#define KT_FILE_MAGIC		"\x89ktrace\n"
/* Changes only if old readers would misread. Additions are new chunk types. */
#define KT_FILE_VERSION		1

struct kt_file_head {
	char magic[8];
	u32 version;
	u32 inverse;		/* ~version, which tells damage from a newer file */
};

#define KT_CHUNK_MAGIC		"\xd7KTc"

enum kt_chunk_type {
	KT_CHUNK_RECORDS	= 1,
	KT_CHUNK_WATERMARK	= 2,
	KT_CHUNK_END		= 3,
	KT_CHUNK_DAMAGE		= 4,
	KT_CHUNK_CHAINED	= 5,	/* records too, in the coding of chain.h */
	/* Metadata: each has a row in kt_meta_kinds[]. */
	KT_CHUNK_SETUP		= 16,
	KT_CHUNK_IMAGE		= 17,
	KT_CHUNK_IMAGE_STATES	= 18,
	KT_CHUNK_CLOCK		= 19,
	KT_CHUNK_LAYOUTS	= 20,
	KT_CHUNK_TOTALS		= 21,
	KT_CHUNK_TYPES		= 22,
	KT_CHUNK_USER_SYMBOLS	= 24,
	KT_CHUNK_PROBE		= 25,
};

static inline bool kt_chunk_has_records(u16 type)
{
	return type == KT_CHUNK_RECORDS || type == KT_CHUNK_CHAINED;
}

/* kt_chunk_head.flags */
#define KT_CHUNKF_NEEDED	(1 << 0)	/* a reader that skips this chunk must warn */

/* Followed by a body: @plain bytes as they are, then zstd frames. */
struct kt_chunk_head {
	char magic[4];
	u16 type;		/* enum kt_chunk_type */
	u16 flags;
	u32 number;		/* counts chunks from 0, and wraps */
	u32 stored;		/* bytes in the body */
	u32 plain;
	u32 expanded;		/* bytes that the frames hold */
	u32 body_crc;
	u32 head_crc;		/* of the fields above */
};

#define KT_CHUNK_MAX_BYTES	(64 << 20)	/* stored, and expanded */
#define KT_RECORDS_MAX_BYTES	(2 << 20)	/* of one chunk's decoded records */
/* No chunk may decode to more than this many times its size, so a small file is quick to read. */
#define KT_CHUNK_MAX_RATIO	256

static inline bool kt_chunk_may_yield(const struct kt_chunk_head *head, u64 bytes)
{
	return bytes <= (sizeof(*head) + head->stored) * KT_CHUNK_MAX_RATIO;
}

enum kt_stream {
	KT_STREAM_SITES,
	KT_STREAM_MASKS,
	KT_STREAM_TIME_LOW,
	KT_STREAM_TIME_HIGH,
	KT_STREAM_CODES,
	KT_STREAM_LITERALS,
	KT_NR_STREAMS
};

/* The plain part of a chunk of records. The frames hold the streams, end to end. */
struct kt_file_records {
	u64 first_seq;
	u64 first_time;
	u32 cpu;
	u32 count;
	u32 bytes;
	u32 stream_bytes[KT_NR_STREAMS];
	u32 reserved;
};

/* kt_file_end.flags */
#define KT_END_TOTALS_FINAL	(1 << 0)
#define KT_END_FAILED		(1 << 1)	/* the run failed, or the source was damaged */

/* The whole body of KT_CHUNK_END. It never grows, as readers find it from the end. */
struct kt_file_end {
	u64 offset;		/* of this chunk */
	u64 summary_offset;
	u64 flags;
};

struct kt_file_image {
	u32 index;		/* counts the file's images from 0 */
	u32 id;
	char name[KT_NAME_LEN];
	u64 load_time;
	u64 live_time;
	u64 unload_time;
	u8 build_id[KT_BUILD_ID_MAX];
	u32 build_id_bytes;
	u32 reserved;
};

struct kt_file_symbol {
	u64 address;
	u32 bytes;
	u32 flags;
};

#endif
