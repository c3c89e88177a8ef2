// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/histogram.h"

#include <math.h>

#define STEPS	(1U << KT_HISTOGRAM_BITS)

/* How many low bits of @value are lost when it keeps @bits after its leading one. */
static unsigned int lost_bits(u64 value, unsigned int bits)
{
	unsigned int top = 63 - __builtin_clzll(value | 1);

	return top > bits ? top - bits : 0;
}

static u32 bucket_of(u64 value)
{
	unsigned int shift = lost_bits(value, KT_HISTOGRAM_BITS);

	return shift * STEPS + (value >> shift);
}

static u64 bucket_middle(u32 bucket)
{
	unsigned int shift = bucket < STEPS ? 0 : bucket / STEPS - 1;

	return ((u64)(bucket - shift * STEPS) << shift) + (1ULL << shift) / 2;
}

void kt_histogram_free(struct kt_histogram *histogram)
{
	free(histogram->buckets);
}

static void widen(struct kt_histogram *histogram)
{
	u32 first = bucket_of(histogram->min) / STEPS * STEPS;
	u32 count = (bucket_of(histogram->max) / STEPS + 1) * STEPS - first;
	u64 *buckets = kt_zalloc(count, sizeof(*buckets));

	if (histogram->buckets)
		memcpy(buckets + (histogram->first - first), histogram->buckets,
		       histogram->nr_buckets * sizeof(*buckets));
	free(histogram->buckets);
	histogram->buckets = buckets;
	histogram->first = first;
	histogram->nr_buckets = count;
}

void kt_histogram_add(struct kt_histogram *histogram, u64 value)
{
	u32 bucket = bucket_of(value);

	if (!histogram->count++ || value < histogram->min)
		histogram->min = value;
	histogram->max = KT_MAX(histogram->max, value);
	histogram->sum += value;
	if (histogram->summary_only)
		return;
	if (unlikely(bucket - histogram->first >= histogram->nr_buckets))
		widen(histogram);
	histogram->buckets[bucket - histogram->first]++;
}

u64 kt_histogram_percentile(const struct kt_histogram *histogram, double percent)
{
	/* Without the 1e-6, a rounding error could make ceil() choose the next rank. */
	u64 rank = ceil((double)histogram->count * percent / 100 - 1e-6), seen = 0;

	for (u32 i = 0; rank < histogram->count && i < histogram->nr_buckets; i++) {
		u64 value = bucket_middle(histogram->first + i);

		seen += histogram->buckets[i];
		if (seen >= rank)
			return KT_MIN(KT_MAX(value, histogram->min), histogram->max);
	}
	return histogram->max;
}

bool kt_histogram_next_bar(const struct kt_histogram *histogram, unsigned int bits,
			   struct kt_histogram_bar *bar)
{
	u64 low = KT_MAX(bar->high, histogram->min), last;
	unsigned int shift = lost_bits(low, bits);

	if (!histogram->buckets || low > histogram->max || bar->high == ~0ULL)
		return false;
	low = low >> shift << shift;
	last = low + ((1ULL << shift) - 1);
	*bar = (struct kt_histogram_bar){ low, last + 1 ?: last, 0 };
	for (u32 i = bucket_of(low); i <= bucket_of(last); i++)
		if (i - histogram->first < histogram->nr_buckets)
			bar->count += histogram->buckets[i - histogram->first];
	return true;
}
