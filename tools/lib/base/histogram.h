/* SPDX-License-Identifier: GPL-2.0-only */
/* The distribution of any number of values, in a few KiB. */
#ifndef KT_BASE_HISTOGRAM_H
#define KT_BASE_HISTOGRAM_H

#include "lib/base/util.h"

/* Each power of two has 64 buckets, so the middle of one is within 1% of all its values. */
#define KT_HISTOGRAM_BITS	6

/* Zero it to start. The count, sum, minimum and maximum are exact. */
struct kt_histogram {
	u64 count, sum, min, max;
	bool summary_only;	/* set this before the first value to keep no buckets */
	u32 first, nr_buckets;	/* @buckets covers only the powers of two that have values */
	u64 *buckets;
};

void kt_histogram_free(struct kt_histogram *histogram);
void kt_histogram_add(struct kt_histogram *histogram, u64 value);

/* The least value that @percent of all do not exceed, within 1%. There must be buckets. */
u64 kt_histogram_percentile(const struct kt_histogram *histogram, double percent);

/* How many values are at least @low and less than @high. */
struct kt_histogram_bar {
	u64 low, high, count;
};

/*
 * Moves @bar, which starts zeroed, to the next bar, from the least value to the greatest.
 * Each power of two has 2^@bits bars, with exact counts. Returns false after the last.
 */
bool kt_histogram_next_bar(const struct kt_histogram *histogram, unsigned int bits,
			   struct kt_histogram_bar *bar);

#endif
