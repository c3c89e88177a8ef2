// SPDX-License-Identifier: GPL-2.0-only
/* Decodes chained events from untrusted streams. */
#include "lib/file/chain.h"

/* Streams are checked between groups, so a head and a body may read past their ends. */
_Static_assert(sizeof(struct kt_event) <= KT_UNPACK_PADDING, "too little padding");

struct site {
	const kt_word_t *last;
	u64 step;		/* of the stack pointer, from the call before */
	u16 next, after;	/* the sites that last followed it, and its return */
};

struct decoder {
	const u8 *at[KT_NR_STREAMS];
	const u8 *end[KT_NR_STREAMS];
	u64 cache[KT_NR_CODES];

	const kt_word_t *prev, *call;	/* the last event, and the last that was no return */
	u16 *link;			/* holds the guess at the next site */
	u8 top;
	struct open_call {
		u64 time;
		u32 site;
	} stack[KT_CHAIN_DEPTH];
	u32 nr_sites;
	struct site sites[];
};

static inline u64 get_literal(const u8 **at, u8 code, u64 guess, u64 prev)
{
	const u64 bases[KT_NR_BASES] = { [KT_BASE_PREVIOUS] = prev, [KT_BASE_GUESS] = guess };
	unsigned int bytes = code % KT_LITERAL_LENGTHS;
	u64 literal;

	memcpy(&literal, *at, sizeof(literal));
	*at += bytes;
	return bases[code / KT_LITERAL_LENGTHS] ^ (bytes ? literal & ~0ULL >> (64 - 8 * bytes) : 0);
}

/* Corrects the guesses in @words that @mask names. */
static __always_inline void correct(struct decoder *dec, kt_word_t *words, const kt_word_t *call,
				    unsigned int mask)
{
	const u8 *code = dec->at[KT_STREAM_CODES], *literal = dec->at[KT_STREAM_LITERALS];

	for (; mask; mask &= mask - 1, code++) {
		unsigned int i = __builtin_ctz(mask);
		u64 guess = words[i];

		if (*code >= KT_CODE_CACHED) {
			words[i] = guess + dec->cache[*code];
		} else {
			u64 word = get_literal(&literal, *code, guess, call[i]);

			dec->cache[kt_cache_slot(word - guess)] = word - guess;
			words[i] = word;
		}
	}
	dec->at[KT_STREAM_CODES] = code;
	dec->at[KT_STREAM_LITERALS] = literal;
}

static inline bool within_streams(const struct decoder *dec)
{
	return dec->at[KT_STREAM_CODES] <= dec->end[KT_STREAM_CODES] &&
	       dec->at[KT_STREAM_LITERALS] <= dec->end[KT_STREAM_LITERALS];
}

static bool get_parts(struct decoder *dec, kt_word_t *event, size_t room, const kt_word_t *like)
{
	size_t words = kt_event_words(event);

	if (words > room)
		return false;
	for (size_t first = KT_FIXED_WORDS; first < words; first += KT_CHAIN_GROUP_WORDS) {
		size_t count = KT_MIN(words - first, KT_CHAIN_GROUP_WORDS);
		unsigned int mask = *dec->at[KT_STREAM_CODES]++;
		kt_word_t call[KT_CHAIN_GROUP_WORDS];

		if (mask >> count)
			return false;
		kt_copy_words(event + first, like, first, count);
		kt_copy_words(call, dec->call, first, count);
		correct(dec, event + first, call, mask);
		if (!within_streams(dec))
			return false;
	}
	return kt_event_valid((const struct kt_event *)event, room * sizeof(*event));
}

/* Returns NULL if the streams name no site. */
static inline struct site *get_site(struct decoder *dec, u8 mask, bool *wrong_head)
{
	u16 number = *dec->link;

	*wrong_head = false;
	if (mask & KT_CHAIN_JUMP) {
		if (dec->end[KT_STREAM_SITES] - dec->at[KT_STREAM_SITES] < (long)sizeof(number))
			return NULL;
		memcpy(&number, dec->at[KT_STREAM_SITES], sizeof(number));
		dec->at[KT_STREAM_SITES] += sizeof(number);
		*wrong_head = number & KT_CHAIN_HEAD;
		number &= ~KT_CHAIN_HEAD;
		if (number > dec->nr_sites)
			return NULL;
	}
	if (!number) {
		number = ++dec->nr_sites;
		dec->sites[number] = (struct site){ .last = dec->call };
	}
	*dec->link = number;
	return &dec->sites[number];
}

/* @event has @room words, which are enough for its fixed ones. */
static inline bool get_event(struct decoder *dec, kt_word_t *event, size_t room, u8 mask,
			     u16 elapsed)
{
	const struct kt_event *fields = (const void *)event;
	bool wrong_head;
	struct site *site = get_site(dec, mask, &wrong_head);

	if (!site)
		return false;
	kt_guess_fixed(event, site->last, dec->prev, elapsed);
	if (wrong_head)
		correct(dec, event, dec->call, *dec->at[KT_STREAM_CODES]++);
	if (fields->type == KT_EVENT_RETURN)
		event[KT_WORD(ret.entry_time)] = dec->stack[dec->top].time;
	else
		event[KT_WORD(sp)] = dec->call[KT_WORD(sp)] + site->step;
	correct(dec, event + KT_CHAIN_BODY, dec->call + KT_CHAIN_BODY, mask & ~KT_CHAIN_JUMP);
	if (!within_streams(dec) ||
	    (unlikely(fields->size != sizeof(*fields)) && !get_parts(dec, event, room, site->last)))
		return false;

	site->last = event;
	dec->prev = event;
	if (fields->type == KT_EVENT_RETURN) {
		dec->link = &dec->sites[dec->stack[dec->top--].site].after;
		return true;
	}
	site->step = event[KT_WORD(sp)] - dec->call[KT_WORD(sp)];
	dec->call = event;
	dec->link = &site->next;
	if (fields->flags & KT_EVENTF_PAIRED)
		dec->stack[++dec->top] = (struct open_call){ fields->time, site - dec->sites };
	return true;
}

bool kt_chain_decode(const struct kt_file_records *plain, const u8 *streams,
		     struct kt_batch *batch)
{
	struct decoder *dec = kt_alloc(sizeof(*dec) + (plain->count + 1) * sizeof(dec->sites[0]));
	kt_word_t start[KT_FIXED_WORDS] = { [KT_WORD(time)] = plain->first_time };
	kt_word_t *event = batch->data, *end = event + plain->bytes / sizeof(*event);
	u32 i;

	*dec = (struct decoder){ .prev = start, .call = start, .link = &dec->sites[0].next };
	dec->sites[0] = (struct site){};
	for (i = 0; i < KT_NR_STREAMS; i++) {
		dec->at[i] = streams;
		streams += plain->stream_bytes[i];
		dec->end[i] = streams;
	}
	for (i = 0; i < plain->count; i++, event += kt_event_words(event)) {
		u16 elapsed = dec->at[KT_STREAM_TIME_LOW][i] | dec->at[KT_STREAM_TIME_HIGH][i] << 8;
		size_t room = end - event;

		if (room < KT_FIXED_WORDS ||
		    !get_event(dec, event, room, dec->at[KT_STREAM_MASKS][i], elapsed))
			break;
	}
	free(dec);
	return i == plain->count && event == end;
}
