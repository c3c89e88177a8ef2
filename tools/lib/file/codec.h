/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns events into byte streams that compress well, and back. An event is treated as
 * 64-bit words, whatever its type. The words that describe the task are predicted from the
 * previous event, and the others from the last event of the same call site. Only wrong
 * predictions are stored. When a pointer changes, every site that passes it on sees the
 * same difference, so differences are cached.
 */
#ifndef KT_FILE_CODEC_H
#define KT_FILE_CODEC_H

#include "lib/file/chunk.h"
#include "lib/trace/batch.h"

/* Events are written as structs, but the codec reads them as words. */
typedef u64 __attribute__((may_alias)) kt_word_t;

#define KT_WORD(field)	(offsetof(struct kt_event, field) / sizeof(u64))
#define KT_FIXED_WORDS	(sizeof(struct kt_event) / sizeof(u64))
#define KT_GROUP_WORDS	16	/* the words that one mask covers */

_Static_assert(KT_FIXED_WORDS == 15 && KT_WORD(context) == 3 && KT_WORD(arg) == 9,
	       "saved traces would be misread: add to an event by giving it a new part");

/* A code below KT_CODE_CACHED selects a base and the length of a literal to add to that base. */
enum kt_base { KT_BASE_PREVIOUS, KT_BASE_GUESS, KT_BASE_ZERO, KT_NR_BASES };

#define KT_LITERAL_LENGTHS	9
#define KT_CODE_CACHED		(KT_NR_BASES * KT_LITERAL_LENGTHS)
#define KT_NR_CODES		256

static inline size_t kt_cache_slot(u64 difference)
{
	return difference * 0x9e3779b97f4a7c15ULL >> 56;
}

static inline void kt_guess_fixed(kt_word_t *guess, const kt_word_t *site, const kt_word_t *prev,
				  u16 elapsed)
{
	memcpy(guess, site, sizeof(struct kt_event));
	guess[KT_WORD(time)] = prev[KT_WORD(time)] + elapsed;
	guess[KT_WORD(tid)] = prev[KT_WORD(tid)];
	memcpy(&guess[KT_WORD(comm)], &prev[KT_WORD(comm)], KT_COMM_LEN);
}

static inline size_t kt_event_words(const kt_word_t *event)
{
	return (u16)event[0] / sizeof(*event);
}

/* @count words of @event from @first on, with zeros where it has none. */
static inline void kt_copy_words(kt_word_t *to, const kt_word_t *event, size_t first, size_t count)
{
	size_t words = kt_event_words(event);

	for (size_t i = 0; i < count; i++)
		to[i] = first + i < words ? event[first + i] : 0;
}

/* The most that kt_records_encode() takes at once. */
#define KT_ENCODE_MAX_BYTES	(1 << 20)

struct kt_coder *kt_coder_new(void);
void kt_coder_free(struct kt_coder *coder);
/* The chunk lasts until the next call. */
int kt_records_encode(struct kt_coder *coder, const struct kt_batch *batch,
		      struct kt_chunk **chunk);

/* Whether @chunk's plain part is a sound struct kt_file_records. */
bool kt_records_check(const struct kt_chunk *chunk);
/* After kt_records_check(). NULL if the chunk is malformed. */
struct kt_batch *kt_records_decode(struct kt_unpacker *unpacker, const struct kt_chunk *chunk);

#endif
