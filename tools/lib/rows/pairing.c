// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs returns with their entries, by task and entry time, in a hash table of
 * a fixed size. A task that exits leaves calls that never return, and those are
 * removed. An entry whose return was lost stays until its bucket overflows.
 */
#include "lib/rows/row.h"

#define BUCKET_BITS	14
#define WAYS		(KT_CALL_SLOTS >> BUCKET_BITS)
/* While fewer calls than this are open, there is no need to watch for exits. */
#define FEW_CALLS	1024
/* How many exits are collected for one pass over the table. */
#define EXITS_PER_PASS	2048

struct call {
	u64 time;
	u32 tid;
	bool open;
};

struct kt_pairing {
	struct call (*buckets)[WAYS];
	struct kt_orphans orphans;
	struct kt_map exited;		/* by tid: an index into @exit_times */
	u64 exit_times[EXITS_PER_PASS];
};

struct kt_pairing *kt_pairing_new(void)
{
	return kt_zalloc(1, sizeof(struct kt_pairing));
}

void kt_pairing_free(struct kt_pairing *calls)
{
	free(calls->buckets);
	kt_map_free(&calls->exited);
	free(calls);
}

static u32 bucket_of(struct kt_pairing *calls, u32 tid, u64 time)
{
	if (!calls->buckets)
		calls->buckets = kt_zalloc(1 << BUCKET_BITS, sizeof(*calls->buckets));
	return (time ^ (u64)tid << 32) * 0x9e3779b97f4a7c15ULL >> (64 - BUCKET_BITS);
}

/*
 * Long waits tend to start early, while the first ways are still free. So a full
 * bucket leaves those alone, and gives up the oldest call of its second half.
 */
static u32 oldest_late_way(const struct call *ways)
{
	u32 oldest = WAYS / 2;

	for (u32 way = oldest + 1; way < WAYS; way++)
		if (ways[way].time < ways[oldest].time)
			oldest = way;
	return oldest;
}

static void open_call(struct kt_pairing *calls, struct kt_row *row)
{
	const struct kt_event *event = row->event;
	u32 bucket = bucket_of(calls, event->tid, event->time), way = 0;
	struct call *ways = calls->buckets[bucket];

	while (way < WAYS && ways[way].open)
		way++;
	if (way == WAYS) {
		way = oldest_late_way(ways);
		calls->orphans.forgotten++;
	}
	ways[way] = (struct call){ event->time, event->tid, true };
	row->call_slot = way << BUCKET_BITS | bucket;
	calls->orphans.entries++;
}

static bool close_call(struct kt_pairing *calls, struct kt_row *row)
{
	const struct kt_event *event = row->event;
	u32 bucket = bucket_of(calls, event->tid, event->ret.entry_time);
	struct call *call = calls->buckets[bucket];

	for (u32 way = 0; way < WAYS; way++, call++) {
		if (call->open && call->time == event->ret.entry_time && call->tid == event->tid) {
			call->open = false;
			row->call_slot = way << BUCKET_BITS | bucket;
			calls->orphans.entries--;
			return true;
		}
	}
	calls->orphans.returns++;
	return false;
}

static void note_exit(struct kt_pairing *calls, const struct kt_event *event)
{
	calls->exit_times[kt_map_add(&calls->exited, event->tid, 0)] = event->time;
	if (calls->exited.n < EXITS_PER_PASS)
		return;
	for (u32 slot = 0; slot < KT_CALL_SLOTS; slot++) {
		struct call *call = &calls->buckets[slot / WAYS][slot % WAYS];
		u32 id = call->open ? kt_map_find(&calls->exited, call->tid, 0) : KT_MAP_NONE;

		/* A later call is part of the exit, or belongs to a new task with the same id. */
		if (id != KT_MAP_NONE && call->time <= calls->exit_times[id])
			call->open = false;
	}
	kt_map_free(&calls->exited);
}

void kt_pairing_feed(struct kt_pairing *calls, struct kt_names *names, struct kt_row *row)
{
	const struct kt_event *event = row->event;

	row->paired = event->type == KT_EVENT_RETURN && close_call(calls, row);
	if (event->type == KT_EVENT_ENTRY) {
		if (event->flags & KT_EVENTF_PAIRED)
			open_call(calls, row);
		if (calls->orphans.entries > FEW_CALLS &&
		    kt_names_function(names, event)->ends_task)
			note_exit(calls, event);
	}
	row->orphans = calls->orphans;
}
