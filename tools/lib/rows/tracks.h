/* SPDX-License-Identifier: GPL-2.0-only */
/* For nest.c: the set of tracks, and which of them to forget when memory runs short. */
#ifndef KT_ROWS_TRACKS_H
#define KT_ROWS_TRACKS_H

#include "lib/rows/focus.h"

/* The memory for tracks that have no open call, and for those that are new. */
#define KT_TRACKS_SPARE_BYTES	(8 << 20)

/* The constant stands for its place in the map and for malloc()'s overhead. */
static inline size_t kt_track_bytes(const struct kt_track *track)
{
	return sizeof(*track) + 96 + track->frames.cap * sizeof(*track->frames.at);
}

/* Leaves the top frame. @row is its return, or NULL. Returns whether it was shown. */
static inline bool kt_track_pop(struct kt_nest *nest, struct kt_track *track,
				const struct kt_row *row)
{
	bool shown = kt_focus_leave(nest, track, row);

	track->frames.n--;
	return shown;
}

/* Leaves frames until @depth remain. */
static inline void kt_track_unwind(struct kt_nest *nest, struct kt_track *track, size_t depth)
{
	while (track->frames.n > depth)
		kt_track_pop(nest, track, NULL);
}

/* The same for frames that may not be over. The open calls among them count as losses. */
void kt_track_abandon(struct kt_nest *nest, struct kt_track *track, size_t depth);

/* The track for @row, which is made if there is none. */
struct kt_track *kt_tracks_find(struct kt_nest *nest, const struct kt_row *row,
				enum kt_level level);

static inline bool kt_tracks_full(const struct kt_nest *nest)
{
	return nest->bytes > nest->waiting_bytes + KT_TRACKS_SPARE_BYTES;
}

/* Makes room by retiring tasks. The tracks of interrupts and idle tasks stay. */
void kt_tracks_retire_some(struct kt_nest *nest);
void kt_tracks_retire_all(struct kt_nest *nest);

#endif
