// SPDX-License-Identifier: GPL-2.0-only
/* Replaces the bound on the spinlock depth by the exact depth, where an event lists its locks. */
#include "lib/rows/row.h"

/* Every row comes with the bound filled in. */
static bool wanted(const struct kt_trace *trace)
{
	return trace->info.features & KT_FEAT_LOCKS && trace->info.features & KT_FEAT_SPIN_BOUND;
}

static void feed(struct kt_row *row, struct kt_names *names __maybe_unused,
		 void *state __maybe_unused, void *cpu __maybe_unused)
{
	const struct kt_part *part = row->parts[KT_PART_LOCKS];

	if (part) {
		row->spin_kind = KT_SPIN_TRACKED;
		row->spin_depth = KT_MIN(part->count, row->event->context.preempt);
	}
}

const struct kt_tracker kt_spin_depth_tracker = {
	.wanted = wanted,
	.feed = feed,
};
