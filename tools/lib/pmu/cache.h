/* SPDX-License-Identifier: GPL-2.0-only */
/* Which level of cache an event counts. Perf's generic names mean a different one on each CPU. */
#ifndef KT_PMU_CACHE_H
#define KT_PMU_CACHE_H

#include "lib/pmu/perf_event.h"

/*
 * For the parser. Replaces a name that states its level, such as LLC-misses,
 * with this CPU's event for it, and leaves other names as they are. Fails with
 * ENODEV if the CPU cannot count the level that a name states.
 */
int kt_cache_resolve(const char **name);
/* Fails with ENODEV for a PAPI name of the L3 cache on a machine that has none. */
int kt_cache_check_alias(const char *name);

/* The references and misses of the outermost level that this CPU can count, as "A,B". */
const char *kt_cache_default_events(void);

/*
 * "L1", "L2" or "LLC" for an event that was recorded on a machine of @arch, or
 * NULL if it is no cache event or the recording does not tell.
 */
const char *kt_cache_level(const struct kt_perf_event *event, u32 arch);

/* Whether a recorded event counts all of a cache's references, or all of its misses. */
bool kt_cache_is_references(const struct kt_perf_event *event);
bool kt_cache_is_misses(const struct kt_perf_event *event);

#endif
