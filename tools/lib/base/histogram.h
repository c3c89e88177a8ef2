/* SPDX-License-Identifier: GPL-2.0-only */
/* The distribution of any number of values, in a few KiB. */
#ifndef KT_BASE_HISTOGRAM_H
#define KT_BASE_HISTOGRAM_H

#include "lib/base/util.h"

/* Each power of two has 64 buckets, so the middle of one is within 1% of all its values. */
#define KT_HISTOGRAM_BITS	6

/* Zero it to start. All but the buckets is exact. */
struct kt_histogram {
	u64 count, sum, min, max;
	bool summary_only;	/* set at the start: keep no buckets */
	u32 first, nr_buckets;	/* only the powers of two from @min to @max are there */
	u64 *buckets;
};

void kt_histogram_free(struct kt_histogram *histogram);
void kt_histogram_add(struct kt_histogram *histogram, u64 value);

/* The least value that @percent of all do not exceed, within 1%. Needs a value, and buckets. */
u64 kt_histogram_percentile(const struct kt_histogram *histogram, double percent);

/* Values from @low to before @high. */
struct kt_bar {
	u64 low, high, count;
};

/*
 * Steps a zeroed @bar from the least value to the greatest, with 2^@bits bars
 * for each power of two. Their counts are exact. False after the last.
 */
bool kt_histogram_next_bar(const struct kt_histogram *histogram, unsigned int bits,
			   struct kt_bar *bar);

#endif
