// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/row.h"

/* In the order in which they run. */
static const struct kt_tracker * const table[] = {
	&kt_spin_depth_tracker,
	&kt_pairing_tracker,
	&kt_counter_tracker,
};

struct kt_trackers {
	struct kt_names *names;
	size_t count;
	struct running {
		const struct kt_tracker *tracker;
		void *state;
		char *cpus;
	} running[ARRAY_SIZE(table)];
};

struct kt_trackers *kt_trackers_new(struct kt_names *names)
{
	struct kt_trackers *trackers = kt_zalloc(1, sizeof(*trackers));

	trackers->names = names;
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (table[i]->wanted && !table[i]->wanted(names->trace))
			continue;
		/* Only the pages of CPUs that have records are ever touched. */
		trackers->running[trackers->count++] = (struct running){
			.tracker = table[i],
			.state = kt_zalloc(1, table[i]->state_bytes),
			.cpus = kt_zalloc(KT_MAX_CPUS, table[i]->cpu_bytes),
		};
	}
	return trackers;
}

void kt_trackers_free(struct kt_trackers *trackers)
{
	for (size_t i = 0; trackers && i < trackers->count; i++) {
		struct running *run = &trackers->running[i];

		if (run->tracker->release)
			run->tracker->release(run->state);
		free(run->state);
		free(run->cpus);
	}
	free(trackers);
}

void kt_trackers_feed(struct kt_trackers *trackers, struct kt_row *row)
{
	for (size_t i = 0; i < trackers->count; i++) {
		struct running *run = &trackers->running[i];

		run->tracker->feed(row, trackers->names, run->state,
				   run->cpus + row->cpu * run->tracker->cpu_bytes);
	}
}
