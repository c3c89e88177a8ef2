// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/stats.h"

#include <math.h>

/* The fraction needs about as many terms as the square root of the degrees of freedom. */
#define FRACTION_TERMS	200

void kt_stats_add(struct kt_stats *stats, double value)
{
	double distance = value - stats->mean;

	if (!isfinite(value))
		return;
	stats->mean += distance / ++stats->count;
	stats->squares += distance * (value - stats->mean);
}

double kt_stats_mean(const struct kt_stats *stats)
{
	return stats->count ? stats->mean : NAN;
}

double kt_stats_spread(const struct kt_stats *stats)
{
	return stats->count > 1 ? sqrt(stats->squares / (stats->count - 1)) : NAN;
}

/* The regularised incomplete beta function, by its continued fraction, for @x left of the peak. */
static double beta_tail(double a, double b, double x)
{
	double fraction = 1;

	for (int m = FRACTION_TERMS; m >= 0; m--) {
		double at = a + 2 * m;

		fraction = 1 - (a + m) * (a + b + m) * x / (at * (at + 1)) / fraction;
		if (m)
			fraction = 1 + m * (b - m) * x / ((at - 1) * at) / fraction;
	}
	return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) /
	       (a * fraction);
}

/* Both tails of Student's distribution. */
static double student_tails(double t, double freedom)
{
	double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t);

	if (x == 1)
		return 1;
	return x < (a + 1) / (a + b + 2) ? beta_tail(a, b, x) : 1 - beta_tail(b, a, 1 - x);
}

/* The variance of the mean of @stats. */
static double uncertainty(const struct kt_stats *stats, const struct kt_stats *other,
			  double least_spread)
{
	double spread = fmax(kt_stats_spread(stats->count > 1 ? stats : other), least_spread);

	return spread * spread / stats->count;
}

double kt_stats_p_value(const struct kt_stats *a, const struct kt_stats *b, double least_spread)
{
	double ua, ub, freedom = a->count + b->count - 2;

	if (!a->count || !b->count || !freedom)
		return NAN;
	ua = uncertainty(a, b, least_spread);
	ub = uncertainty(b, a, least_spread);
	if (a->count > 1 && b->count > 1)
		freedom = (ua + ub) * (ua + ub) /
			  (ua * ua / (a->count - 1) + ub * ub / (b->count - 1));
	return student_tails((b->mean - a->mean) / sqrt(ua + ub), freedom);
}

static int least_first(const void *left, const void *right)
{
	const double * const *a = left, * const *b = right;

	return KT_CMP(**a, **b);
}

void kt_stats_adjust(double **p_values, size_t count)
{
	double highest = 0;

	if (count)
		qsort(p_values, count, sizeof(*p_values), least_first);
	for (size_t i = 0; i < count; i++) {
		highest = fmax(highest, *p_values[i] * (double)(count - i));
		*p_values[i] = fmin(highest, 1);
	}
}
