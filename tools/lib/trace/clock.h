/* SPDX-License-Identifier: GPL-2.0-only */
/* Faster forms of kt_trace_mono_ns() and kt_trace_span_ns(), with the same results. */
#ifndef KT_TRACE_CLOCK_H
#define KT_TRACE_CLOCK_H

#include "lib/trace/trace.h"

/* Keeps the rates that were last used. Zero it to start, and use it for one trace only. */
struct kt_clock_cache {
	/* The line between two neighbouring clock pairs. */
	struct kt_clock_pair start;
	u64 cycles, ns;
	double slope;

	/* The rate for spans, which is worked out again when the trace gains a pair. */
	size_t nr_pairs;
	double ns_per_cycle;
};

/* Moves @cache to the line that holds @time, if there is one, and converts @time. */
u64 kt_clock_seek(struct kt_clock_cache *cache, const struct kt_trace *trace, u64 time);
double kt_clock_ns_per_cycle(const struct kt_trace *trace);

/* @cycles * @rate, rounded, and at most @limit. */
static inline u64 kt_clock_scale(u64 cycles, double rate, u64 limit)
{
	double product = (double)cycles * rate + 0.5;
	u64 result = product < 0x1p63 ? (u64)(s64)product : 1ULL << 63;

	return KT_MIN(result, limit);
}

static inline u64 kt_clock_mono_ns(struct kt_clock_cache *cache, const struct kt_trace *trace,
				   u64 time)
{
	u64 cycles = time - cache->start.time;

	if (unlikely(cycles >= cache->cycles))
		return kt_clock_seek(cache, trace, time);
	return cache->start.mono_ns + kt_clock_scale(cycles, cache->slope, cache->ns);
}

static inline u64 kt_clock_span_ns(struct kt_clock_cache *cache, const struct kt_trace *trace,
				   u64 cycles)
{
	if (unlikely(cache->nr_pairs != trace->clock.n || !cache->nr_pairs)) {
		cache->nr_pairs = trace->clock.n;
		cache->ns_per_cycle = kt_clock_ns_per_cycle(trace);
	}
	return kt_clock_scale(cycles, cache->ns_per_cycle, ~0ULL);
}

#endif
