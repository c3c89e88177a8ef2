// SPDX-License-Identifier: GPL-2.0-only
/* Decodes events from untrusted streams. It reverses encode.c. */
#include "lib/file/chain.h"

/* Streams are checked between groups, so one group may read past their ends. */
_Static_assert(sizeof(u64[KT_GROUP_WORDS]) <= KT_UNPACK_PADDING, "too little padding");

struct decoder {
	const u8 *at[KT_NR_STREAMS];
	const u8 *end[KT_NR_STREAMS];
	u64 cache[KT_NR_CODES];
};

bool kt_records_check(const struct kt_chunk *chunk)
{
	const struct kt_file_records *plain = (const void *)chunk->body;
	u64 expanded = 0;

	if (chunk->head.plain < sizeof(*plain))
		return false;
	if (chunk->head.type == KT_CHUNK_CHAINED ?
	    plain->stream_bytes[KT_STREAM_MASKS] != plain->count :
	    plain->stream_bytes[KT_STREAM_SITES] != plain->count * sizeof(u16))
		return false;
	for (int i = 0; i < KT_NR_STREAMS; i++)
		expanded += plain->stream_bytes[i];
	return plain->cpu < KT_MAX_CPUS && plain->first_seq + plain->count > plain->first_seq &&
	       plain->bytes <= KT_RECORDS_MAX_BYTES && plain->bytes % sizeof(u64) == 0 &&
	       kt_chunk_may_yield(&chunk->head, plain->bytes) &&
	       plain->count <= plain->bytes / sizeof(struct kt_event) &&
	       plain->stream_bytes[KT_STREAM_TIME_LOW] == plain->count &&
	       plain->stream_bytes[KT_STREAM_TIME_HIGH] == plain->count &&
	       expanded == chunk->head.expanded;
}

static inline u16 get_u16(const u8 **at)
{
	u16 value;

	memcpy(&value, *at, sizeof(value));
	*at += sizeof(value);
	return value;
}

static inline u64 get_literal(const u8 **at, u8 code, u64 guess, u64 prev)
{
	static const u64 keep[KT_LITERAL_LENGTHS] = {
		0, ~0ULL >> 56, ~0ULL >> 48, ~0ULL >> 40, ~0ULL >> 32,
		~0ULL >> 24, ~0ULL >> 16, ~0ULL >> 8, ~0ULL
	};
	const u64 bases[KT_NR_BASES] = { [KT_BASE_PREVIOUS] = prev, [KT_BASE_GUESS] = guess };
	unsigned int bytes = code % KT_LITERAL_LENGTHS;
	u64 literal;

	memcpy(&literal, *at, sizeof(literal));
	*at += bytes;
	literal &= keep[bytes];
	return bases[code / KT_LITERAL_LENGTHS] + (literal >> 1 ^ -(literal & 1));
}

/* Corrects the @count guesses in @words. */
static __always_inline bool get_group(struct decoder *dec, kt_word_t *words,
				      const kt_word_t *prev, size_t count)
{
	const u8 *code = dec->at[KT_STREAM_CODES], *literal = dec->at[KT_STREAM_LITERALS];
	unsigned int mask = get_u16(&dec->at[KT_STREAM_MASKS]);

	if (mask >> count)
		return false;
	for (; mask; mask &= mask - 1, code++) {
		unsigned int i = __builtin_ctz(mask);
		u64 guess = words[i];

		if (*code >= KT_CODE_CACHED) {
			words[i] = guess + dec->cache[*code];
		} else {
			u64 word = get_literal(&literal, *code, guess, prev[i]);

			dec->cache[kt_cache_slot(word - guess)] = word - guess;
			words[i] = word;
		}
	}
	dec->at[KT_STREAM_CODES] = code;
	dec->at[KT_STREAM_LITERALS] = literal;
	return dec->at[KT_STREAM_MASKS] <= dec->end[KT_STREAM_MASKS] &&
	       code <= dec->end[KT_STREAM_CODES] && literal <= dec->end[KT_STREAM_LITERALS];
}

static bool get_parts(struct decoder *dec, kt_word_t *event, size_t room, const kt_word_t *site,
		      const kt_word_t *prev)
{
	size_t words = kt_event_words(event);

	if (words > room)
		return false;
	for (size_t first = KT_FIXED_WORDS; first < words; first += KT_GROUP_WORDS) {
		size_t count = KT_MIN(words - first, KT_GROUP_WORDS);
		kt_word_t before[KT_GROUP_WORDS];

		kt_copy_words(event + first, site, first, count);
		kt_copy_words(before, prev, first, count);
		if (!get_group(dec, event + first, before, count))
			return false;
	}
	return kt_event_valid((const struct kt_event *)event, room * sizeof(*event));
}

/*
 * @last[0] is the previous event, and @last[N] the latest of site N. It has room for a
 * site per event.
 */
static bool get_records(struct decoder *dec, struct kt_batch *batch, u64 first_time,
			const kt_word_t **last)
{
	kt_word_t *event = batch->data, *end = event + batch->bytes / sizeof(*event);
	kt_word_t start[KT_FIXED_WORDS] = { [KT_WORD(time)] = first_time };
	const u8 *low = dec->at[KT_STREAM_TIME_LOW], *high = dec->at[KT_STREAM_TIME_HIGH];
	const u8 *sites = dec->at[KT_STREAM_SITES];
	const kt_word_t *prev = start;
	u32 nr_sites = 0;

	for (u32 i = 0, count = batch->count; i < count; i++) {
		u32 site = get_u16(&sites);
		size_t room = end - event;
		const kt_word_t *like;

		if (site > nr_sites || room < KT_FIXED_WORDS)
			return false;
		last[0] = prev;
		like = last[site];
		nr_sites += !site;
		last[site ?: nr_sites] = event;

		kt_guess_fixed(event, like, prev, low[i] | high[i] << 8);
		if (!get_group(dec, event, prev, KT_FIXED_WORDS))
			return false;
		prev = event;
		if (likely((u16)event[0] == sizeof(struct kt_event)))
			event += KT_FIXED_WORDS;
		else if (get_parts(dec, event, room, like, last[0]))
			event += kt_event_words(event);
		else
			return false;
	}
	return event == end;
}

static bool decode(const struct kt_file_records *plain, const u8 *streams, struct kt_batch *batch)
{
	const kt_word_t **last = kt_alloc((plain->count + 1) * sizeof(*last));
	struct decoder dec = {};
	bool sound;

	for (int i = 0; i < KT_NR_STREAMS; i++) {
		dec.at[i] = streams;
		streams += plain->stream_bytes[i];
		dec.end[i] = streams;
	}
	sound = get_records(&dec, batch, plain->first_time, last);
	free(last);
	return sound;
}

struct kt_batch *kt_records_decode(struct kt_unpacker *unpacker, const struct kt_chunk *chunk)
{
	const struct kt_file_records *plain = (const void *)chunk->body;
	const u8 *streams = kt_chunk_unpack(unpacker, chunk);
	struct kt_batch *batch;

	if (!streams)
		return NULL;
	batch = kt_batch_alloc(plain->bytes);
	batch->first_seq = plain->first_seq;
	batch->cpu = plain->cpu;
	batch->count = plain->count;
	batch->bytes = plain->bytes;
	if (chunk->head.type == KT_CHUNK_CHAINED ? kt_chain_decode(plain, streams, batch) :
						   decode(plain, streams, batch))
		return batch;
	free(batch);
	return NULL;
}
