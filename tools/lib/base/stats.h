/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling a change between two sets of measurements from their noise. */
#ifndef KT_BASE_STATS_H
#define KT_BASE_STATS_H

#include "lib/base/util.h"

/* Measurements of one quantity. Zero it to start. */
struct kt_stats {
	u32 count;
	double mean;
	double squares;		/* of the distances from the mean, added up */
};

/* A @value that is not finite is left out. */
void kt_stats_add(struct kt_stats *stats, double value);
/* NAN without a measurement. */
double kt_stats_mean(const struct kt_stats *stats);
/* The sample standard deviation; NAN with fewer than two measurements. */
double kt_stats_spread(const struct kt_stats *stats);

/*
 * The chance that noise alone sets two means this far apart, by Welch's t-test. No spread
 * is taken to be less than @least_spread, which must be positive. A single measurement is
 * given the spread of the other side. Returns NAN if a side is empty or neither has a spread.
 */
double kt_stats_p_value(const struct kt_stats *a, const struct kt_stats *b, double least_spread);

/*
 * Adjusts the p-values of @count tests for their number, by Holm's method. Of those that are
 * then below some level, the chance that even one is due to noise is at most that level,
 * however the tests depend on each other. Reorders the pointers.
 */
void kt_stats_adjust(double **p_values, size_t count);

#endif
