/* SPDX-License-Identifier: GPL-2.0-only */
/* What stopped tracing, in words. */
#ifndef KT_VIEWS_STOP_REASON_H
#define KT_VIEWS_STOP_REASON_H

#include "lib/out/out.h"
#include "lib/trace/trace.h"

static inline bool kt_stop_is_trigger(const struct kt_stop *stop)
{
	return stop->reason == KT_STOP_HIT || stop->reason == KT_STOP_SLOW;
}

/* For a trigger, these need @trace's points and symbols. Neither escapes what it writes. */
void kt_stop_put_point(struct kt_out *text, struct kt_trace *trace);
/* Writes the words that follow "stopped by", or nothing if a command stopped tracing. */
void kt_stop_put_cause(struct kt_out *text, struct kt_trace *trace);

#endif
