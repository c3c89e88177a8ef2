// SPDX-License-Identifier: GPL-2.0-only
/*
 * Words that are equal in two records are equal in their events, and most words are the same
 * in both forms. So a plain entry or return, from a known site and the same task as the last,
 * is compared with earlier records where they lie in the ring. Only the others are converted.
 *
 * Every instruction of put_familiar() is paid at every record: run "make bench" after a change.
 */
#include "lib/live/transcode.h"

#include <sys/mman.h>

#include "lib/file/writer.h"
#include "lib/live/convert.h"
#include "lib/live/transcode_simd.h"

#define HASH_BITS	12
#define MAX_WORDS	(KT_RECORDS_MAX_BYTES / sizeof(u64))
#define RECORD_WORDS	(KT_BLOCK_SIZE / sizeof(u64))

#define SHORT_WORD(field)	(offsetof(struct kt_short_return, field) / sizeof(u64))
#define SHORT_WORDS		(sizeof(struct kt_short_return) / sizeof(u64))
#define BODY_BIT(field)		(1 << (KT_WORD(field) - KT_CHAIN_BODY))

/* A record's size and type, as they lie in its first word. */
#define KIND(size, type)	((size) | (type) << 16)
#define PLAIN_ENTRY		KIND(sizeof(struct kt_record), KT_REC_ENTRY)
#define SHORT_RETURN		KIND(sizeof(struct kt_short_return), KT_REC_SHORT_RETURN)

_Static_assert(SHORT_WORD(hook_end) == KT_WORD(ip) && SHORT_WORD(comm) == KT_WORD(comm) &&
	       offsetof(struct kt_record, ip) == offsetof(struct kt_event, ip) &&
	       offsetof(struct kt_record, context) == offsetof(struct kt_event, context),
	       "a record's words are no longer where its event's are");

/* Records share a site if their size, type, flags, context, function and caller agree. */
struct site {
	struct kt_head key;		/* those fields, and zeros */
	const kt_word_t *last;
	u64 step;			/* of the stack pointer, from the call before */
	struct site *next, *after;	/* the sites that last followed it, and its return */
	struct site *same_hash;
	u16 number;
	bool paired;
};

/* What changes with every record. put_familiar() keeps a copy in registers. */
struct cursor {
	u8 *code, *literal;
	const kt_word_t *call;	/* the last record that was no return */
	struct site **link;	/* holds the guess at the next site */
	u64 time;
	size_t count;
};

struct kt_transcoder {
	u64 cache[KT_NR_CODES];
	struct cursor at;
	struct kt_head task;		/* the last record's ids and name, and zeros */
	struct kt_head masks[2];	/* the bits that count: in a full record, and a short one */
	u8 top;
	u64 open_times[KT_CHAIN_DEPTH];
	struct site *open_sites[KT_CHAIN_DEPTH];

	struct kt_file_records plain;
	size_t chunk_bytes;
	bool wide;
	struct kt_converter converter;
	struct kt_event prev;		/* the last converted record, which has the present task */
	struct kt_event start;		/* stands for the call before the first */

	u32 nr_sites, nr_jumps;
	struct site *by_hash[1 << HASH_BITS];
	struct site sites[KT_CHAIN_MAX_RECORDS + 1];	/* no record belongs to site 0 */

	/* The streams. Only the pages in use are touched. */
	u16 jumps[KT_CHAIN_MAX_RECORDS];
	u8 body_masks[KT_CHAIN_MAX_RECORDS];
	u8 time_low[KT_CHAIN_MAX_RECORDS];
	u8 time_high[KT_CHAIN_MAX_RECORDS];
	u8 codes[2 * MAX_WORDS];
	u8 literals[KT_RECORDS_MAX_BYTES];

	/* Samples with parts are rewritten, and kept here in place of their records. */
	kt_rewrite_fn *rewrite;
	void *rewrite_data;
	size_t sample_words;
	u64 samples[MAX_WORDS], converted[RECORD_WORDS], rewritten[RECORD_WORDS];
};

struct kt_transcoder *kt_transcoder_new(const struct kt_info *info, size_t chunk_bytes,
					kt_rewrite_fn *rewrite, void *data)
{
	struct kt_transcoder *coder = mmap(NULL, sizeof(*coder), PROT_READ | PROT_WRITE,
					   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (coder == MAP_FAILED) {
		kt_set_error("cannot start to read a ring: out of memory");
		return NULL;
	}
	madvise(coder, sizeof(*coder), MADV_NOHUGEPAGE);
	memset(&coder->masks[0], 0xff, sizeof(coder->masks[0]));
	coder->masks[0].word[0] = ~0U;
	coder->masks[0].word[KT_WORD(time)] = 0;
	coder->masks[0].word[KT_WORD(context)] = (u64)info->psr_mask << 32 | ~0U;
	coder->masks[1] = coder->masks[0];
	coder->masks[1].word[KT_WORD(caller)] = 0;

	coder->chunk_bytes = KT_MIN(chunk_bytes, KT_RECORDS_MAX_BYTES);
	coder->wide = kt_cpu_is_wide();
	coder->rewrite = rewrite;
	coder->rewrite_data = data;
	kt_converter_init(&coder->converter, info);
	return coder;
}

void kt_transcoder_free(struct kt_transcoder *coder)
{
	if (coder)
		munmap(coder, sizeof(*coder));
}

static inline u32 kind_of(const kt_word_t *rec)
{
	return rec[0] & KIND(0xffff, 0xff);
}

static inline bool is_short(const kt_word_t *rec)
{
	return kind_of(rec) == SHORT_RETURN;
}

static inline bool is_rewritten(const struct kt_record *rec)
{
	return rec->size > sizeof(*rec) && rec->type == KT_REC_SAMPLE;
}

/* ---- Sites ---- */

static inline struct site **bucket(struct kt_transcoder *coder, u64 ip, u64 caller)
{
	u32 hash = ((u32)caller * 0x2545f491 + (u32)ip) * 0x9e3779b1;

	return &coder->by_hash[hash >> (32 - HASH_BITS)];
}

/* Returns NULL if there is none, or if @rec is not of the present task. */
static __always_inline struct site *find_site(struct kt_transcoder *coder, const kt_word_t *rec,
					      bool brief, bool wide)
{
	struct site *site = *bucket(coder, rec[KT_WORD(ip)], brief ? 0 : rec[KT_WORD(caller)]);

	while (site && !kt_head_is(rec, &site->key, &coder->task, &coder->masks[brief], wide))
		site = site->same_hash;
	return site;
}

static struct site *add_site(struct kt_transcoder *coder, const kt_word_t *rec)
{
	const struct kt_head *mask = &coder->masks[is_short(rec)];
	struct site *site = &coder->sites[++coder->nr_sites], **first;

	site->key.word[0] = (u32)rec[0];
	site->key.word[KT_WORD(context)] = rec[KT_WORD(context)] & mask->word[KT_WORD(context)];
	site->key.word[KT_WORD(ip)] = rec[KT_WORD(ip)];
	site->key.word[KT_WORD(caller)] = rec[KT_WORD(caller)] & mask->word[KT_WORD(caller)];
	site->last = coder->at.call;
	site->step = 0;
	site->next = coder->sites;
	site->after = coder->sites;
	site->number = coder->nr_sites;
	site->paired = ((const struct kt_record *)rec)->flags & KT_RECF_PAIRED;

	first = bucket(coder, site->key.word[KT_WORD(ip)], site->key.word[KT_WORD(caller)]);
	site->same_hash = *first;
	*first = site;
	return site;
}

/* ---- What every record goes through ---- */

static __always_inline void put_literal(struct cursor *at, u64 word, u64 guess, u64 call)
{
	u64 literal = KT_MIN(word ^ call, word ^ guess);
	size_t code = (literal == (word ^ call) ? KT_BASE_PREVIOUS : KT_BASE_GUESS) *
		      KT_LITERAL_LENGTHS;
	size_t bytes;

	if (word < literal) {
		literal = word;
		code = KT_BASE_ZERO * KT_LITERAL_LENGTHS;
	}
	if (literal) {
		bytes = (71 - (size_t)__builtin_clzll(literal)) / 8;
		memcpy(at->literal, &literal, sizeof(literal));
		at->literal += bytes;
		code += bytes;
	}
	*at->code = code;
}

/* Corrects @guess to @word. @call points to the same word of the last call. */
static __always_inline void put_word(struct kt_transcoder *coder, struct cursor *at, u64 word,
				     u64 guess, const kt_word_t *call)
{
	u64 difference = word - guess;
	size_t slot = kt_cache_slot(difference);

	if (likely(coder->cache[slot] == difference)) {
		*at->code = slot;
	} else {
		/* The first slots have no code. They stay 0, which no difference is. */
		if (likely(slot >= KT_CODE_CACHED))
			coder->cache[slot] = difference;
		put_literal(at, word, guess, *call);
	}
	at->code++;
}

static __always_inline void put_words(struct kt_transcoder *coder, struct cursor *at, size_t mask,
				      const kt_word_t *words, const kt_word_t *guess,
				      const kt_word_t *call)
{
	for (; mask; mask &= mask - 1) {
		size_t i = __builtin_ctzl(mask);

		put_word(coder, at, words[i], guess[i], &call[i]);
		/* Or the compiler keeps a second copy of this, and runs out of registers. */
		asm("" : "+r"(at->code));
	}
}

static __always_inline void put_time(struct kt_transcoder *coder, struct cursor *at, u64 time)
{
	u64 elapsed = time - at->time;

	coder->time_low[at->count] = elapsed;
	coder->time_high[at->count] = elapsed >> 8;
	at->time = time;
}

static __always_inline void put_jump(struct kt_transcoder *coder, struct cursor *at,
				     struct site *site, u16 number)
{
	coder->jumps[coder->nr_jumps++] = number;
	*at->link = site;
}

static __always_inline void end_call(struct kt_transcoder *coder, struct cursor *at,
				     struct site *site, const kt_word_t *rec)
{
	site->last = rec;
	at->call = rec;
	at->link = &site->next;
	if (site->paired) {
		u8 top = ++coder->top;

		coder->open_times[top] = at->time;
		coder->open_sites[top] = site;
	}
}

static __always_inline void end_return(struct kt_transcoder *coder, struct cursor *at,
				       struct site *site, const kt_word_t *rec)
{
	site->last = rec;
	at->link = &coder->open_sites[coder->top--]->after;
}

/* ---- Records that need no converting ---- */

/* Returns NULL if @rec needs converting. Otherwise puts its site and time, and starts its mask. */
static __always_inline struct site *begin_familiar(struct kt_transcoder *coder, struct cursor *at,
						   const kt_word_t *rec, size_t *mask, bool brief,
						   bool wide)
{
	struct site *site = *at->link;
	u64 time = rec[KT_WORD(time)];

	if (unlikely(time - at->time > 0xffff))
		return NULL;
	*mask = 0;
	if (unlikely(!kt_head_is(rec, &site->key, &coder->task, &coder->masks[brief], wide))) {
		site = find_site(coder, rec, brief, wide);
		if (!site)
			return NULL;
		put_jump(coder, at, site, site->number);
		*mask = KT_CHAIN_JUMP;
	}
	put_time(coder, at, time);
	return site;
}

static __always_inline bool put_entry(struct kt_transcoder *coder, struct cursor *at,
				      const kt_word_t *rec, bool wide)
{
	size_t mask, args;
	struct site *site = begin_familiar(coder, at, rec, &mask, false, wide);
	const kt_word_t *like, *call = at->call, *call_sp = &call[KT_WORD(sp)];

	if (!site)
		return false;
	if (unlikely(rec[KT_WORD(sp)] - *call_sp != site->step)) {
		mask |= BODY_BIT(sp);
		put_word(coder, at, rec[KT_WORD(sp)], *call_sp + site->step, call_sp);
		site->step = rec[KT_WORD(sp)] - *call_sp;
	}
	like = site->last;
	args = kt_differing_args(rec, like, wide);
	coder->body_masks[at->count] = mask | args;
	end_call(coder, at, site, rec);
	put_words(coder, at, args << KT_CHAIN_BODY, rec, like, call);
	return true;
}

static __always_inline bool put_return(struct kt_transcoder *coder, struct cursor *at,
				       const kt_word_t *rec, bool wide)
{
	size_t mask;
	struct site *site = begin_familiar(coder, at, rec, &mask, true, wide);

	if (!site)
		return false;
	if (rec[SHORT_WORD(value)] != site->last[SHORT_WORD(value)]) {
		mask |= BODY_BIT(ret.value);
		put_word(coder, at, rec[SHORT_WORD(value)], site->last[SHORT_WORD(value)],
			 &at->call[KT_WORD(ret.value)]);
	}
	if (unlikely(rec[SHORT_WORD(entry_time)] != coder->open_times[coder->top])) {
		mask |= BODY_BIT(ret.entry_time);
		put_word(coder, at, rec[SHORT_WORD(entry_time)], coder->open_times[coder->top],
			 &at->call[KT_WORD(ret.entry_time)]);
	}
	coder->body_masks[at->count] = mask;
	end_return(coder, at, site, rec);
	return true;
}

/* Codes at most @count records, and stops at one that needs converting. Returns the next. */
static __always_inline const kt_word_t *put_familiar(struct kt_transcoder *coder,
						     const kt_word_t *rec, size_t count, bool wide)
{
	struct cursor at = coder->at;

	for (size_t end = at.count + count; at.count < end; at.count++) {
		if (likely(kind_of(rec) == PLAIN_ENTRY)) {
			if (!put_entry(coder, &at, rec, wide))
				break;
			rec += KT_FIXED_WORDS;
		} else {
			if (!is_short(rec) || !put_return(coder, &at, rec, wide))
				break;
			rec += SHORT_WORDS;
		}
	}
	coder->at = at;
	return rec;
}

static KT_WIDE const kt_word_t *put_familiar_wide(struct kt_transcoder *coder,
						  const kt_word_t *rec, size_t count)
{
	return put_familiar(coder, rec, count, true);
}

static const kt_word_t *put_familiar_narrow(struct kt_transcoder *coder, const kt_word_t *rec,
					    size_t count)
{
	return put_familiar(coder, rec, count, false);
}

/* ---- Any other record ---- */

static __always_inline size_t differing(const kt_word_t *a, const kt_word_t *b, size_t count)
{
	size_t mask = 0;

#pragma GCC unroll 8
	while (count--)
		mask = 2 * mask + (a[count] != b[count]);
	return mask;
}

/* The @count words of @rec from @first on: in place if it has them all, or else in @padded. */
static const kt_word_t *words_at(const kt_word_t *rec, size_t first, size_t count,
				 kt_word_t *padded)
{
	if (likely(first + count <= kt_event_words(rec)))
		return rec + first;
	kt_copy_words(padded, rec, first, count);
	return padded;
}

static void put_parts(struct kt_transcoder *coder, const kt_word_t *rec, const kt_word_t *like)
{
	size_t words = kt_event_words(rec);
	struct cursor at = coder->at;

	for (size_t first = KT_FIXED_WORDS; first < words; first += KT_CHAIN_GROUP_WORDS) {
		size_t count = KT_MIN(words - first, KT_CHAIN_GROUP_WORDS), mask;
		kt_word_t padded[2][KT_CHAIN_GROUP_WORDS];
		const kt_word_t *guess = words_at(like, first, count, padded[0]);

		mask = differing(rec + first, guess, count);
		*at.code++ = mask;
		put_words(coder, &at, mask, rec + first, guess,
			  words_at(at.call, first, count, padded[1]));
	}
	coder->at = at;
}

static void convert(struct kt_transcoder *coder, struct kt_event *event, const kt_word_t *rec)
{
	if (is_rewritten((const void *)rec) || rec == (const void *)&coder->start)
		memcpy(event, rec, sizeof(*event));
	else
		kt_convert_fixed(&coder->converter, event, (const void *)rec);
}

/* Puts the site, the time and the head of @event. Returns the start of its body's mask. */
static size_t put_head(struct kt_transcoder *coder, struct site *site, bool is_new,
		       const kt_word_t *event, const kt_word_t *guess, const kt_word_t *call)
{
	size_t wrong = differing(event, guess, KT_CHAIN_GROUP_WORDS);
	struct cursor at = coder->at;
	u16 number = is_new ? 0 : site->number;
	bool jumps = wrong || *at.link != site;

	if (jumps)
		put_jump(coder, &at, site, wrong ? number | KT_CHAIN_HEAD : number);
	put_time(coder, &at, event[KT_WORD(time)]);
	if (wrong)
		*at.code++ = wrong;
	put_words(coder, &at, wrong, event, guess, call);
	coder->at = at;
	return jumps ? KT_CHAIN_JUMP : 0;
}

static void put_body(struct kt_transcoder *coder, size_t mask, const kt_word_t *event,
		     const kt_word_t *guess, const kt_word_t *call)
{
	size_t wrong = differing(event, guess, KT_CHAIN_BODY_WORDS);
	struct cursor at = coder->at;

	coder->body_masks[at.count] = mask | wrong;
	put_words(coder, &at, wrong, event, guess, call);
	coder->at = at;
}

static struct site *switch_task_and_find_site(struct kt_transcoder *coder, const kt_word_t *rec)
{
	coder->task.word[KT_WORD(tid)] = rec[KT_WORD(tid)];
	memcpy(&coder->task.word[KT_WORD(comm)], &rec[KT_WORD(comm)], KT_COMM_LEN);
	return find_site(coder, rec, is_short(rec), false);
}

static void put_converted(struct kt_transcoder *coder, const kt_word_t *rec)
{
	struct site *known = switch_task_and_find_site(coder, rec);
	struct site *site = known ?: add_site(coder, rec);
	struct cursor *at = &coder->at;
	struct kt_event event, like, call;
	const kt_word_t *words = (const void *)&event, *call_words = (const void *)&call;
	kt_word_t guess[KT_FIXED_WORDS];
	size_t mask;

	convert(coder, &event, rec);
	convert(coder, &call, at->call);
	if (known)
		convert(coder, &like, site->last);
	coder->prev.time = at->time;
	kt_guess_fixed(guess, known ? (const void *)&like : call_words, (const void *)&coder->prev,
		       event.time - at->time);
	if (event.type == KT_EVENT_RETURN)
		guess[KT_WORD(ret.entry_time)] = coder->open_times[coder->top];
	else
		guess[KT_WORD(sp)] = call.sp + site->step;

	mask = put_head(coder, site, !known, words, guess, call_words);
	put_body(coder, mask, words + KT_CHAIN_BODY, guess + KT_CHAIN_BODY,
		 call_words + KT_CHAIN_BODY);
	if (kt_event_has_parts(&event))
		put_parts(coder, rec, site->last);

	if (event.type == KT_EVENT_RETURN) {
		end_return(coder, at, site, rec);
	} else {
		site->step = event.sp - call.sp;
		end_call(coder, at, site, rec);
	}
	at->count++;
	coder->plain.bytes += event.size;
	coder->prev = event;
}

static const kt_word_t *rewrite_sample(struct kt_transcoder *coder, const struct kt_record *rec)
{
	struct kt_event *event = (void *)coder->converted;
	kt_word_t *kept = coder->samples + coder->sample_words;

	kt_convert_fixed(&coder->converter, event, rec);
	memcpy(event + 1, rec + 1, rec->size - sizeof(*rec));
	if (coder->rewrite && event->size < KT_BLOCK_SIZE - KT_SAMPLE_GROWTH) {
		coder->rewrite(coder->rewrite_data, (void *)coder->rewritten, event);
		event = (void *)coder->rewritten;
	}
	coder->sample_words += kt_event_copy_for_file((void *)kept, event) / sizeof(u64);
	return kept;
}

/* ---- Chunks ---- */

static void begin_chunk(struct kt_transcoder *coder, const struct kt_ring_span *span)
{
	u64 time = ((const struct kt_record *)span->records)->time;

	for (; coder->nr_sites; coder->nr_sites--) {
		const u64 *key = coder->sites[coder->nr_sites].key.word;

		*bucket(coder, key[KT_WORD(ip)], key[KT_WORD(caller)]) = NULL;
	}
	coder->sites[0].next = coder->sites;
	coder->sites[0].after = coder->sites;
	for (int i = 0; i < KT_CHAIN_DEPTH; i++) {
		coder->open_times[i] = 0;
		coder->open_sites[i] = coder->sites;
	}
	memset(coder->cache, 0, sizeof(coder->cache));
	coder->nr_jumps = 0;
	coder->sample_words = 0;
	coder->start = (struct kt_event){ .time = time };
	coder->prev = coder->start;
	coder->plain = (struct kt_file_records){
		.first_seq = span->first_seq, .first_time = time, .cpu = span->cpu,
	};
	coder->at = (struct cursor){
		.code = coder->codes,
		.literal = coder->literals,
		.call = (const void *)&coder->start,
		.link = &coder->sites[0].next,
		.time = time,
	};
}

static void step(struct kt_ring_span *span, size_t count, size_t bytes)
{
	span->records += bytes;
	span->room -= bytes;
	span->count -= count;
	span->first_seq += count;
}

/* Each round takes as many records as are sure to fit, and short ones leave room for another. */
static void add_familiar(struct kt_transcoder *coder, struct kt_ring_span *span)
{
	size_t most, count;

	do {
		size_t room = coder->chunk_bytes - KT_MIN(coder->chunk_bytes, coder->plain.bytes);
		size_t before = coder->at.count;
		const void *next;

		most = KT_MIN(KT_MIN(room, span->room) / sizeof(struct kt_record), span->count);
		next = coder->wide ? put_familiar_wide(coder, span->records, most) :
				     put_familiar_narrow(coder, span->records, most);
		count = coder->at.count - before;
		coder->plain.bytes += count * sizeof(struct kt_event);
		step(span, count, next - span->records);
	} while (count && count == most);
}

static bool is_sound(const struct kt_ring_span *span)
{
	return span->room >= KT_MIN_RECORD &&
	       (is_short(span->records) || kt_event_valid(span->records, span->room));
}

static bool has_room(const struct kt_transcoder *coder, const struct kt_record *rec)
{
	size_t bytes = KT_MAX(rec->size, sizeof(*rec)) + (is_rewritten(rec) ? KT_SAMPLE_GROWTH : 0);

	return coder->plain.bytes + bytes <= coder->chunk_bytes;
}

int kt_transcoder_add(struct kt_transcoder *coder, struct kt_ring_span *span)
{
	if (coder->at.count && coder->plain.first_seq + coder->at.count != span->first_seq)
		return 0;
	if (coder->at.count)
		add_familiar(coder, span);
	while (span->count) {
		const struct kt_record *rec = span->records;

		if (!is_sound(span))
			return kt_fail(EBADMSG, "a record in the ring of CPU %u is damaged",
				       span->cpu);
		if (!coder->at.count)
			begin_chunk(coder, span);
		else if (!has_room(coder, rec))
			break;
		put_converted(coder,
			      is_rewritten(rec) ? rewrite_sample(coder, rec) : span->records);
		step(span, 1, rec->size);
		if (rec->size <= sizeof(*rec))
			add_familiar(coder, span);
	}
	return 0;
}

bool kt_transcoder_end(struct kt_transcoder *coder, struct kt_streams *streams)
{
	size_t count = coder->at.count;

	if (!count)
		return false;
	*streams = (struct kt_streams){ coder->plain, {
		[KT_STREAM_SITES]	= { coder->jumps, coder->nr_jumps * sizeof(u16) },
		[KT_STREAM_MASKS]	= { coder->body_masks, count },
		[KT_STREAM_TIME_LOW]	= { coder->time_low, count },
		[KT_STREAM_TIME_HIGH]	= { coder->time_high, count },
		[KT_STREAM_CODES]	= { coder->codes, coder->at.code - coder->codes },
		[KT_STREAM_LITERALS]	= { coder->literals, coder->at.literal - coder->literals },
	} };
	streams->plain.count = count;
	for (int i = 0; i < KT_NR_STREAMS; i++)
		streams->plain.stream_bytes[i] = streams->frames[i].iov_len;
	coder->at.count = 0;
	return true;
}

u64 kt_transcoder_time(const struct kt_transcoder *coder)
{
	return coder->at.time;
}
