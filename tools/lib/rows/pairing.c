// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs returns with their entries, by task and entry time. An entry whose
 * return was lost waits for ever, so the table is of a fixed size, and a full
 * bucket gives up its oldest.
 */
#include "lib/rows/row.h"

#define BUCKET_BITS	14
#define WAYS		16

struct call {
	u64 time;
	u32 tid;
	bool open;
};

struct calls {
	struct call (*buckets)[WAYS];
	struct kt_orphans orphans;
};

static struct call *bucket_of(struct calls *calls, u32 tid, u64 time)
{
	u64 hash = (time ^ (u64)tid << 32) * 0x9e3779b97f4a7c15ULL;

	if (!calls->buckets)
		calls->buckets = kt_zalloc(1 << BUCKET_BITS, sizeof(*calls->buckets));
	return calls->buckets[hash >> (64 - BUCKET_BITS)];
}

static void open_call(struct calls *calls, const struct kt_record *rec)
{
	struct call *bucket = bucket_of(calls, rec->tid, rec->time), *place = bucket;

	for (size_t i = 1; i < WAYS && place->open; i++)
		if (!bucket[i].open || bucket[i].time < place->time)
			place = &bucket[i];
	*place = (struct call){ rec->time, rec->tid, true };
	calls->orphans.entries++;
}

static bool close_call(struct calls *calls, const struct kt_record *rec)
{
	struct call *call = bucket_of(calls, rec->tid, rec->ret.entry_time);

	for (size_t i = 0; i < WAYS; i++, call++) {
		if (call->open && call->time == rec->ret.entry_time && call->tid == rec->tid) {
			call->open = false;
			calls->orphans.entries--;
			return true;
		}
	}
	calls->orphans.returns++;
	return false;
}

static void feed(struct kt_row *row, const struct kt_trace *trace __maybe_unused, void *state,
		 void *cpu __maybe_unused)
{
	const struct kt_record *rec = row->event.rec;
	struct calls *calls = state;

	row->paired = rec->type == KT_REC_RETURN && close_call(calls, rec);
	if (rec->type == KT_REC_ENTRY && rec->flags & KT_RECF_PAIRED)
		open_call(calls, rec);
	row->orphans = calls->orphans;
}

static void release(void *state)
{
	struct calls *calls = state;

	free(calls->buckets);
}

const struct kt_tracker kt_calls_tracker = {
	.state_bytes = sizeof(struct calls),
	.feed = feed,
	.release = release,
};
