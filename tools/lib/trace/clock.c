// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cycles to nanoseconds, along straight lines between the clock pairs.
 *
 * Only distances from a pair go through floating point. That is exact for a
 * hundred days, keeps order, and cannot trap whatever a file holds.
 */
#include "lib/trace/clock.h"

/* Pairs this far apart measure the rate well, and one is expected among the first few. */
#define BASELINE_NS	(NSEC_PER_SEC / 10)
#define BASELINE_PAIRS	8

/* The segment last found. Times mostly come in order. */
static __thread size_t hint;

void kt_trace_add_clock(struct kt_trace *trace, struct kt_clock_pair pair)
{
	const struct kt_clock_pair *last = trace->clock.n ? &trace->clock.at[trace->clock.n - 1] :
							    NULL;

	if (!last || (pair.time > last->time && pair.mono_ns >= last->mono_ns))
		*kt_vec_push(&trace->clock) = pair;
}

/* From the earliest pairs that will do, so that it stays put while a stream adds more. */
double kt_clock_ns_per_cycle(const struct kt_trace *trace)
{
	double nominal = trace->info.clock_hz ? 1e9 / (double)trace->info.clock_hz : 0;
	const struct kt_clock_pair *pair = trace->clock.at;
	double measured = 1;

	for (size_t i = 1; i < KT_MIN(trace->clock.n, BASELINE_PAIRS); i++) {
		if (pair[i].time <= pair->time || pair[i].mono_ns <= pair->mono_ns)
			continue;
		measured = (double)(pair[i].mono_ns - pair->mono_ns) /
			   (double)(pair[i].time - pair->time);
		/* Pairs on either side of a suspend say nothing of the rate. */
		if (pair[i].mono_ns - pair->mono_ns >= BASELINE_NS &&
		    (nominal == 0 || (measured > nominal * 0.8 && measured < nominal * 1.25)))
			return measured;
	}
	return nominal > 0 ? nominal : measured;
}

/* The pair that begins @time's segment. @time lies from the first pair to before the last. */
static inline size_t find_segment(const struct kt_trace *trace, u64 time)
{
	const struct kt_clock_pair *pair = trace->clock.at;
	size_t low = 0, high = trace->clock.n - 1;

	if (likely(hint < high && pair[hint].time <= time && time < pair[hint + 1].time))
		return hint;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (pair[middle].time <= time)
			low = middle;
		else
			high = middle;
	}
	hint = low;
	return low;
}

static u64 extrapolate(const struct kt_trace *trace, u64 time)
{
	const struct kt_clock_pair *pair = trace->clock.at;
	double rate = kt_clock_ns_per_cycle(trace);

	if (!trace->clock.n)
		return kt_clock_scale(time, rate, ~0ULL);
	if (time < pair->time)
		return pair->mono_ns - kt_clock_scale(pair->time - time, rate, pair->mono_ns);
	pair += trace->clock.n - 1;
	return pair->mono_ns + kt_clock_scale(time - pair->time, rate, ~pair->mono_ns);
}

u64 kt_clock_seek(struct kt_clock_cache *cache, const struct kt_trace *trace, u64 time)
{
	const struct kt_clock_pair *pair = trace->clock.at;

	if (unlikely(!trace->clock.n || time < pair->time || time >= pair[trace->clock.n - 1].time))
		return extrapolate(trace, time);

	pair += find_segment(trace, time);
	cache->start = *pair;
	cache->cycles = pair[1].time - pair->time;
	cache->ns = pair[1].mono_ns - pair->mono_ns;
	cache->slope = (double)cache->ns / (double)cache->cycles;
	return pair->mono_ns + kt_clock_scale(time - pair->time, cache->slope, cache->ns);
}

u64 kt_trace_mono_ns(const struct kt_trace *trace, u64 time)
{
	struct kt_clock_cache unused;

	return kt_clock_seek(&unused, trace, time);
}

u64 kt_trace_span_ns(const struct kt_trace *trace, u64 cycles)
{
	return kt_clock_scale(cycles, kt_clock_ns_per_cycle(trace), ~0ULL);
}

u64 kt_trace_clock_settled(const struct kt_trace *trace)
{
	const struct kt_clock_pair *pair = trace->clock.at;
	size_t n = trace->clock.n;

	if (n >= BASELINE_PAIRS || (n && pair[n - 1].mono_ns - pair->mono_ns >= BASELINE_NS))
		return pair[n - 1].time;
	return 0;
}

bool kt_trace_was_paused(const struct kt_trace *trace)
{
	const struct kt_status *status = &trace->status;
	u64 start = kt_trace_mono_ns(trace, status->start_time);
	u64 end = kt_trace_mono_ns(trace, status->stop_time ?: status->time);

	/* The two are measured by different clocks, and never quite agree. */
	return end > start + status->on_ns + status->on_ns / 100 + NSEC_PER_SEC / 1000;
}
