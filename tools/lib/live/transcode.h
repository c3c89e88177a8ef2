/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Codes the records of one ring as the streams of a trace file, without first making
 * events of them. This is what a streamed record costs while the workload runs.
 */
#ifndef KT_LIVE_TRANSCODE_H
#define KT_LIVE_TRANSCODE_H

#include "lib/file/chain.h"
#include "lib/live/ring.h"

/* No sample grows by more than this when it is rewritten. */
#define KT_SAMPLE_GROWTH	(2 * (sizeof(struct kt_part) + KT_MAX_FRAMES * sizeof(u64)))

/* Writes to @to what the file should have in place of @sample. */
typedef void kt_rewrite_fn(void *data, struct kt_event *to, const struct kt_event *sample);

struct kt_transcoder;

/*
 * A chunk will decode to at most @chunk_bytes, or hold one record. @rewrite may be NULL.
 * Returns NULL, with a message, if there is no memory.
 */
struct kt_transcoder *kt_transcoder_new(const struct kt_info *info, size_t chunk_bytes,
					kt_rewrite_fn *rewrite, void *data);
void kt_transcoder_free(struct kt_transcoder *coder);

/*
 * Takes records from the front of @span, which must stay in the ring until their chunk has
 * ended. Leaves some only if it is time to end the chunk. EBADMSG: they are malformed.
 */
int kt_transcoder_add(struct kt_transcoder *coder, struct kt_ring_span *span);
/* Ends the chunk, whose @streams last until the next record is added. False if it is empty. */
bool kt_transcoder_end(struct kt_transcoder *coder, struct kt_streams *streams);
/* The time of the last record that was added. */
u64 kt_transcoder_time(const struct kt_transcoder *coder);

#endif
