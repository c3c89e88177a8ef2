// SPDX-License-Identifier: GPL-2.0-only
/* Each spinlock adds one to the preemption count, and so do other things. */
#include "lib/report/row.h"

static bool wanted(const struct kt_trace *trace)
{
	return trace->info.features & KT_FEAT_SPIN_BOUND;
}

static void feed(struct kt_row *row, const struct kt_trace *trace __maybe_unused,
		 void *state __maybe_unused, void *cpu __maybe_unused)
{
	row->spin_kind = KT_SPIN_BOUND;
	row->spin_depth = row->event.rec->context & KT_CTX_PREEMPT;
}

const struct kt_tracker kt_spin_bound_tracker = {
	.wanted = wanted,
	.feed = feed,
};
