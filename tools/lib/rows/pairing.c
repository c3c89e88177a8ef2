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

static void open_call(struct calls *calls, const struct kt_event *event)
{
	struct call *bucket = bucket_of(calls, event->tid, event->time), *place = bucket;

	for (size_t i = 1; i < WAYS && place->open; i++)
		if (!bucket[i].open || bucket[i].time < place->time)
			place = &bucket[i];
	*place = (struct call){ event->time, event->tid, true };
	calls->orphans.entries++;
}

static bool close_call(struct calls *calls, const struct kt_event *event)
{
	struct call *call = bucket_of(calls, event->tid, event->ret.entry_time);

	for (size_t i = 0; i < WAYS; i++, call++) {
		if (call->open && call->time == event->ret.entry_time && call->tid == event->tid) {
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
	const struct kt_event *event = row->event;
	struct calls *calls = state;

	row->paired = event->type == KT_EVENT_RETURN && close_call(calls, event);
	if (event->type == KT_EVENT_ENTRY && event->flags & KT_EVENTF_PAIRED)
		open_call(calls, event);
	row->orphans = calls->orphans;
}

static void release(void *state)
{
	struct calls *calls = state;

	free(calls->buckets);
}

const struct kt_tracker kt_pairing_tracker = {
	.state_bytes = sizeof(struct calls),
	.feed = feed,
	.release = release,
};
