// SPDX-License-Identifier: GPL-2.0-only
/* Encodes events as streams. decode.c reverses it. */
#include "lib/file/codec.h"

#define MAX_RECORDS	(KT_ENCODE_MAX_BYTES / sizeof(struct kt_event))
#define MAX_WORDS	(KT_ENCODE_MAX_BYTES / sizeof(u64))
#define SITE_BITS	14

_Static_assert(MAX_RECORDS < 1 << SITE_BITS, "the table of sites must never fill");

struct kt_coder {
	struct kt_packer packer;
	u64 cache[KT_NR_CODES];
	u16 site_by_hash[1 << SITE_BITS];
	const kt_word_t *last[MAX_RECORDS + 1];	/* by site; 0 is the previous record */

	u16 sites[MAX_RECORDS];
	u16 masks[MAX_RECORDS + MAX_WORDS / KT_GROUP_WORDS + MAX_RECORDS];
	u8 time_low[MAX_RECORDS];
	u8 time_high[MAX_RECORDS];
	u8 codes[MAX_WORDS];
	u8 literals[KT_ENCODE_MAX_BYTES];
};

/* The next free place in each stream whose length varies. */
struct cursor {
	u16 *mask;
	u8 *code;
	u8 *literal;
};

struct kt_coder *kt_coder_new(void)
{
	return kt_zalloc(1, sizeof(struct kt_coder));
}

void kt_coder_free(struct kt_coder *coder)
{
	kt_packer_free(&coder->packer);
	free(coder);
}

static u64 zigzag(u64 value)
{
	return value << 1 ^ (u64)((s64)value >> 63);
}

static inline u8 put_literal(struct cursor *out, u64 word, u64 guess, u64 prev)
{
	u64 from_guess = zigzag(word - guess), from_zero = zigzag(word);
	u64 literal = zigzag(word - prev);
	unsigned int base, bytes;

	base = from_guess < literal ? KT_BASE_GUESS : KT_BASE_PREVIOUS;
	literal = KT_MIN(literal, from_guess);
	base = from_zero < literal ? KT_BASE_ZERO : base;
	literal = KT_MIN(literal, from_zero);

	bytes = (71 - __builtin_clzll(literal | 1)) / 8 - !literal;
	memcpy(out->literal, &literal, sizeof(literal));
	out->literal += bytes;
	return base * KT_LITERAL_LENGTHS + bytes;
}

static __always_inline void put_group(struct kt_coder *coder, struct cursor *out,
				      const kt_word_t *words, const kt_word_t *guess,
				      const kt_word_t *prev, size_t count)
{
	unsigned int mask = 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < count; i++)
		mask |= (words[i] != guess[i]) << i;
	*out->mask++ = mask;

	for (; mask; mask &= mask - 1) {
		unsigned int i = __builtin_ctz(mask);
		u64 difference = words[i] - guess[i];
		u8 code = kt_cache_slot(difference);

		if (code < KT_CODE_CACHED || coder->cache[code] != difference) {
			coder->cache[code] = difference;
			code = put_literal(out, words[i], guess[i], prev[i]);
		}
		*out->code++ = code;
	}
}

static void put_parts(struct kt_coder *coder, struct cursor *out, const kt_word_t *event,
		      const kt_word_t *site, const kt_word_t *prev)
{
	size_t words = kt_event_words(event);

	for (size_t first = KT_FIXED_WORDS; first < words; first += KT_GROUP_WORDS) {
		size_t count = KT_MIN(words - first, KT_GROUP_WORDS);
		kt_word_t guess[KT_GROUP_WORDS], before[KT_GROUP_WORDS];

		kt_copy_words(guess, site, first, count);
		kt_copy_words(before, prev, first, count);
		put_group(coder, out, event + first, guess, before, count);
	}
}

/* Records share a site if their size, type, flags, function and caller agree. */
static u16 *find_site(struct kt_coder *coder, const kt_word_t *event)
{
	u64 head = event[0], ip = event[KT_WORD(ip)], caller = event[KT_WORD(caller)];
	u32 i = (ip + (caller << 20) + (head << 40)) * 0x9e3779b97f4a7c15ULL >> (64 - SITE_BITS);

	for (;; i = (i + 1) % ARRAY_SIZE(coder->site_by_hash)) {
		u16 *site = &coder->site_by_hash[i];
		const kt_word_t *last = coder->last[*site];

		if (!*site || !((last[0] ^ head) | (last[KT_WORD(ip)] ^ ip) |
				(last[KT_WORD(caller)] ^ caller)))
			return site;
	}
}

static struct cursor put_records(struct kt_coder *coder, const struct kt_batch *batch)
{
	struct cursor out = { coder->masks, coder->codes, coder->literals };
	const kt_word_t *event = batch->data;
	kt_word_t start[KT_FIXED_WORDS] = { [KT_WORD(time)] = event[KT_WORD(time)] };
	const kt_word_t *prev = start;
	u16 nr_sites = 0;

	memset(coder->cache, 0, sizeof(coder->cache));
	memset(coder->site_by_hash, 0, sizeof(coder->site_by_hash));
	for (u32 i = 0; i < batch->count; i++, prev = event, event += kt_event_words(event)) {
		u16 elapsed = event[KT_WORD(time)] - prev[KT_WORD(time)];
		kt_word_t guess[KT_FIXED_WORDS];
		const kt_word_t *last;
		u16 *site;

		coder->last[0] = prev;
		site = find_site(coder, event);
		last = coder->last[*site];
		coder->sites[i] = *site;
		if (!*site)
			*site = ++nr_sites;
		coder->last[*site] = event;

		coder->time_low[i] = elapsed;
		coder->time_high[i] = elapsed >> 8;
		kt_guess_fixed(guess, last, prev, elapsed);
		put_group(coder, &out, event, guess, prev, KT_FIXED_WORDS);
		if (unlikely(kt_event_words(event) > KT_FIXED_WORDS)) {
			struct cursor parts = out;	/* lets @out stay in registers */

			put_parts(coder, &parts, event, last, prev);
			out = parts;
		}
	}
	return out;
}

int kt_records_encode(struct kt_coder *coder, const struct kt_batch *batch,
		      struct kt_chunk **chunk)
{
	struct cursor end = put_records(coder, batch);
	const struct iovec streams[KT_NR_STREAMS] = {
		[KT_STREAM_SITES]	= { coder->sites, batch->count * sizeof(u16) },
		[KT_STREAM_MASKS]	= { coder->masks, (end.mask - coder->masks) * sizeof(u16) },
		[KT_STREAM_TIME_LOW]	= { coder->time_low, batch->count },
		[KT_STREAM_TIME_HIGH]	= { coder->time_high, batch->count },
		[KT_STREAM_CODES]	= { coder->codes, end.code - coder->codes },
		[KT_STREAM_LITERALS]	= { coder->literals, end.literal - coder->literals },
	};
	struct kt_file_records plain = {
		.first_seq = batch->first_seq,
		.first_time = kt_batch_first(batch)->time,
		.cpu = batch->cpu,
		.count = batch->count,
		.bytes = batch->bytes,
	};
	struct kt_chunk_parts parts = {
		.type = KT_CHUNK_RECORDS,
		.flags = KT_CHUNKF_NEEDED,
		.plain = { &plain, sizeof(plain) },
		.frames = streams,
		.nr_frames = KT_NR_STREAMS,
		.yield = batch->bytes,
	};

	for (int i = 0; i < KT_NR_STREAMS; i++)
		plain.stream_bytes[i] = streams[i].iov_len;
	return kt_chunk_pack(&coder->packer, &parts, chunk);
}
