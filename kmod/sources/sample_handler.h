/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking one sample. */
#ifndef KT_SAMPLE_HANDLER_H
#define KT_SAMPLE_HANDLER_H

#include "items/perf_event.h"

/* One sampler on one CPU: the context of its perf event. */
struct kt_sample_source {
	struct kt_session *session;
	const struct kt_sampler *sampler;
	struct perf_event *event;	/* NULL while it is not running */
	u64 last_ns;			/* a timer's count at its previous sample */
	u64 late_ns;			/* the usual time from its expiry to the handler */
};

static inline bool kt_sampler_is_timed(const struct kt_sampler *sampler)
{
	return kt_perf_event_is_clock(&sampler->event);
}

/* The overflow handler, which runs in any context up to NMI, with preemption off. */
void kt_sample_take(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs);

#endif
