// SPDX-License-Identifier: GPL-2.0-only
#include "lib/pmu/counter.h"

/*
 * With several kinds of core, each counter is enabled all the time but runs only
 * while the task is on its kind, so the running times add up. Only time that is
 * still unaccounted for was lost to other users of the PMU, and is scaled for.
 */
u32 kt_counter_total(const struct kt_counter_reading *readings, u32 nr, u64 elsewhere_ns,
		     u64 *count)
{
	u32 flags = elsewhere_ns ? KT_COUNT_PARTIAL : 0;
	u64 enabled = ~0ULL, running = 0, slack;
	__uint128_t scaled;

	/*
	 * The counters are started and read one after another, so their times never
	 * agree exactly. Go by the shortest, and allow for a migration in between.
	 */
	*count = 0;
	for (u32 i = 0; i < nr; i++) {
		*count += readings[i].value;
		running += readings[i].running_ns;
		enabled = KT_MIN(enabled, readings[i].enabled_ns);
	}
	slack = nr > 1 || elsewhere_ns ? enabled / 1000 : 0;

	if (!running)
		return enabled || elsewhere_ns ? KT_COUNT_NONE : 0;
	if (running + elsewhere_ns + slack >= enabled)
		return flags;
	scaled = (__uint128_t)*count * (enabled - elsewhere_ns) / running;
	*count = scaled >> 64 ? ~0ULL : (u64)scaled;
	return flags | KT_COUNT_SCALED;
}
