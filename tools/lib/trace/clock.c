// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cycles to nanoseconds and back, along straight lines between the clock pairs.
 *
 * Only distances from a pair go through floating point. That is exact for a
 * hundred days, keeps order, and cannot trap whatever a file holds.
 */
#include "lib/trace/trace.h"

/* Pairs this far apart measure the rate well, and one is expected among the first few. */
#define BASELINE_NS	(NSEC_PER_SEC / 10)
#define BASELINE_PAIRS	8

enum axis { CYCLES, NANOSECONDS };

/* The segment last found. Times mostly come in order. */
static __thread size_t hint;

static inline u64 along(const struct kt_clock_pair *pair, enum axis axis)
{
	return axis == CYCLES ? pair->time : pair->mono_ns;
}

void kt_trace_add_clock(struct kt_trace *trace, struct kt_clock_pair pair)
{
	const struct kt_clock_pair *last = trace->clock.n ? &trace->clock.at[trace->clock.n - 1] :
							    NULL;

	if (!last || (pair.time > last->time && pair.mono_ns >= last->mono_ns))
		*kt_vec_push(&trace->clock) = pair;
}

/* From the earliest pairs that will do, so that it stays put while a stream adds more. */
static double ns_per_cycle(const struct kt_trace *trace)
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

static inline u64 scale(u64 distance, double rate, u64 limit)
{
	double product = (double)distance * rate + 0.5;
	u64 result = product < 0x1p63 ? (u64)(s64)product : 1ULL << 63;

	return KT_MIN(result, limit);
}

/* The pair that begins @value's segment. @value lies from the first pair to before the last. */
static inline size_t find_segment(const struct kt_trace *trace, enum axis axis, u64 value)
{
	const struct kt_clock_pair *pair = trace->clock.at;
	size_t low = 0, high = trace->clock.n - 1;

	if (likely(hint < high && along(&pair[hint], axis) <= value &&
		   value < along(&pair[hint + 1], axis)))
		return hint;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (along(&pair[middle], axis) <= value)
			low = middle;
		else
			high = middle;
	}
	hint = low;
	return low;
}

static u64 extrapolate(const struct kt_trace *trace, enum axis from, u64 value)
{
	double rate = from == CYCLES ? ns_per_cycle(trace) : 1 / ns_per_cycle(trace);
	const struct kt_clock_pair *pair = trace->clock.at;

	if (!trace->clock.n)
		return scale(value, rate, ~0ULL);
	if (value < along(pair, from))
		return along(pair, !from) -
		       scale(along(pair, from) - value, rate, along(pair, !from));
	pair += trace->clock.n - 1;
	return along(pair, !from) + scale(value - along(pair, from), rate, ~along(pair, !from));
}

static inline u64 convert(const struct kt_trace *trace, enum axis from, u64 value)
{
	const struct kt_clock_pair *pair = trace->clock.at;
	u64 run, rise;

	if (unlikely(!trace->clock.n || value < along(pair, from) ||
		     value >= along(&pair[trace->clock.n - 1], from)))
		return extrapolate(trace, from, value);

	pair += find_segment(trace, from, value);
	run = along(pair + 1, from) - along(pair, from);
	rise = along(pair + 1, !from) - along(pair, !from);
	return along(pair, !from) +
	       scale(value - along(pair, from), (double)rise / (double)run, rise);
}

u64 kt_trace_mono_ns(const struct kt_trace *trace, u64 time)
{
	return convert(trace, CYCLES, time);
}

u64 kt_trace_time(const struct kt_trace *trace, u64 mono_ns)
{
	return convert(trace, NANOSECONDS, mono_ns);
}

u64 kt_trace_span_ns(const struct kt_trace *trace, u64 cycles)
{
	return scale(cycles, ns_per_cycle(trace), ~0ULL);
}

u64 kt_trace_clock_settled(const struct kt_trace *trace)
{
	const struct kt_clock_pair *pair = trace->clock.at;
	size_t n = trace->clock.n;

	if (n >= BASELINE_PAIRS || (n && pair[n - 1].mono_ns - pair->mono_ns >= BASELINE_NS))
		return pair[n - 1].time;
	return 0;
}
