/* SPDX-License-Identifier: GPL-2.0-only */
/* The Perfetto export's tracks of tasks and of their states, and its arrows from wakers. */
#ifndef KT_VIEWS_PERFETTO_STATES_H
#define KT_VIEWS_PERFETTO_STATES_H

#include "lib/out/json.h"
#include "lib/views/off_cpu.h"

/* Set the first two, and zero the rest. */
struct state_tracks {
	struct kt_json *json;
	struct kt_rows *rows;

	struct interval_totals totals;
	struct kt_out text;
	u64 nr_arrows;
	u64 *labels;		/* hashes of the latest names that tracks were given */
};

/* Writes the interval that @row ends, if there is one. */
void state_tracks_add(struct state_tracks *tracks, const struct kt_row *row);
void state_tracks_free(struct state_tracks *tracks);

#endif
