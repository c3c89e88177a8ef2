// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trace may have millions of tasks. Those that have exited are forgotten first,
 * and then those that have been quiet longest. A task that is in an open call,
 * which is one whose return is traced and still to come, stays however long that
 * takes, unless such tasks alone outgrow their share of the memory.
 */
#include "lib/rows/tracks.h"

#include <stdio.h>

#include "lib/out/number.h"

/* The kernel's PID_MAX_LIMIT. */
#define NR_TIDS		(1 << 22)

enum state { EXITING, LIVE, WAITING, NR_STATES };

/* How much is kept of the tasks in each state. An exit takes a while, so the latest ones stay. */
static const size_t share[NR_STATES] = {
	[EXITING] = KT_TRACKS_SPARE_BYTES / 8,
	[LIVE] = KT_TRACKS_SPARE_BYTES / 2,
	[WAITING] = 20 << 20,
};

static bool is_open(const struct kt_call *call)
{
	return call->paired && !call->never_returns;
}

static enum state state_of(const struct kt_track *track)
{
	kt_vec_each(call, &track->frames)
		if (is_open(call))
			return WAITING;
	return track->frames.n && track->frames.at[0].never_returns ? EXITING : LIVE;
}

void kt_track_abandon(struct kt_nest *nest, struct kt_track *track, size_t depth)
{
	for (size_t i = depth; i < track->frames.n; i++)
		nest->nr_abandoned += is_open(&track->frames.at[i]);
	kt_track_unwind(nest, track, depth);
}

/* Sets the task's bit to @forgotten, and returns what it was. */
static bool mark_forgotten(struct kt_nest *nest, u32 tid, bool forgotten)
{
	u8 *byte = &nest->forgotten_tids[tid % NR_TIDS / 8], bit = 1 << tid % 8;
	bool was = *byte & bit;

	*byte = forgotten ? *byte | bit : *byte & ~bit;
	return was;
}

struct kt_track *kt_tracks_find(struct kt_nest *nest, const struct kt_row *row,
				enum kt_level level)
{
	u32 tid = level == KT_LEVEL_TASK ? row->event->tid : 0;
	/* A thread's id may be used again in another process. */
	u32 owner = tid ? row->event->pid : row->cpu * KT_NR_LEVELS + level;
	u32 id = kt_map_add(&nest->track_ids, tid, owner);
	struct kt_track *track;

	if (id < nest->tracks.n)
		return nest->tracks.at[id];
	track = kt_alloc(sizeof(*track));
	*track = (struct kt_track){
		.key = { tid, owner }, .level = level, .cpu = row->cpu, .zseq = row->zseq + 1,
	};
	*kt_vec_push(&nest->tracks) = track;
	nest->bytes += kt_track_bytes(track);
	if (nest->forgotten_tids)
		nest->nr_restarted += mark_forgotten(nest, tid, false);
	return track;
}

static void retire(struct kt_nest *nest, struct kt_track *track)
{
	kt_nest_notify(nest, retire, track);
	free(track->frames.at);
	free(track);
}

void kt_tracks_retire_all(struct kt_nest *nest)
{
	kt_vec_each(track, &nest->tracks)
		kt_track_unwind(nest, *track, 0);
	kt_vec_each(track, &nest->tracks)
		retire(nest, *track);
	free(nest->tracks.at);
	free(nest->forgotten_tids);
	kt_map_free(&nest->track_ids);
}

static int latest_first(const void *a, const void *b)
{
	return KT_CMP((*(struct kt_track * const *)b)->zseq, (*(struct kt_track * const *)a)->zseq);
}

/* Keeps @track, with no spare room for frames, unless *@used has reached @limit. */
static void keep_within(struct kt_track *track, size_t *used, size_t limit)
{
	track->retiring = *used >= limit;
	if (track->retiring)
		return;
	if (track->frames.cap > track->frames.n) {
		/* realloc() would leave gaps that are too small for a new track's frames. */
		struct kt_call *frames = kt_alloc(track->frames.n * sizeof(*frames));

		memcpy(frames, track->frames.at, track->frames.n * sizeof(*frames));
		free(track->frames.at);
		track->frames.at = frames;
		track->frames.cap = track->frames.n;
	}
	*used += kt_track_bytes(track);
}

static void choose_retirees(struct kt_nest *nest)
{
	struct kt_track **sorted = kt_zalloc(nest->tracks.n, sizeof(struct kt_track *));
	size_t used[NR_STATES] = {}, of_cpus = 0, count = 0;

	kt_vec_each(track, &nest->tracks) {
		if ((*track)->key[0])
			sorted[count++] = *track;
		else
			of_cpus += kt_track_bytes(*track);
	}
	qsort(sorted, count, sizeof(struct kt_track *), latest_first);
	/* The longest waits matter most in a report, so they have the first claim. */
	for (size_t i = count; i-- && used[WAITING] < share[WAITING] / 2;) {
		if (state_of(sorted[i]) != WAITING)
			continue;
		keep_within(sorted[i], &used[WAITING], share[WAITING]);
		sorted[i] = NULL;
	}
	for (size_t i = 0; i < count; i++) {
		enum state state;

		if (!sorted[i])
			continue;
		state = state_of(sorted[i]);
		keep_within(sorted[i], &used[state], share[state]);
	}
	free(sorted);
	nest->waiting_bytes = of_cpus + used[WAITING];
	nest->bytes = nest->waiting_bytes + used[LIVE] + used[EXITING];
}

void kt_tracks_retire_some(struct kt_nest *nest)
{
	size_t count = nest->tracks.n;

	nest->forgotten_tids = nest->forgotten_tids ?: kt_zalloc(NR_TIDS / 8, 1);
	choose_retirees(nest);
	kt_map_free(&nest->track_ids);
	kt_map_reserve(&nest->track_ids, count);
	nest->tracks.n = 0;
	for (size_t i = 0; i < count; i++) {
		struct kt_track *track = nest->tracks.at[i];

		if (!track->retiring) {
			nest->tracks.at[nest->tracks.n++] = track;
			kt_map_insert(&nest->track_ids, track->key[0], track->key[1]);
			continue;
		}
		mark_forgotten(nest, track->tid, track->frames.n && state_of(track) != EXITING);
		kt_track_abandon(nest, track, 0);
		retire(nest, track);
	}
}

const char *kt_nest_losses(struct kt_nest *nest)
{
	if (!nest->nr_abandoned && !nest->nr_restarted)
		return NULL;
	snprintf(nest->losses, sizeof(nest->losses),
		 "To bound memory, %s open call%s ended early, and nesting restarted in %s task%s",
		 kt_human_count(nest->nr_abandoned), kt_plural(nest->nr_abandoned),
		 kt_human_count(nest->nr_restarted), kt_plural(nest->nr_restarted));
	return nest->losses;
}
