// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel maps cache-references and cache-misses to the last level on Intel,
 * to L2 on AMD and to the L1 data cache on arm64. This file finds the events
 * that count a given level. The codes are those of perf's pmu-events tables.
 */
#include "lib/pmu/cache.h"

#include <linux/perf_event.h>
#include <stdio.h>

#include "lib/pmu/pmu.h"

struct event_pair {
	const char *references, *misses;
};

/* The events for each level, or NULL where this CPU has none that we know. */
struct cache_events {
	const struct event_pair *l2, *last;
};

static const struct event_pair generic = { "cache-references", "cache-misses" };

/*
 * Zen's L3 counters belong to no core, so they cannot be charged to a task.
 * But a core counts its cache fills by where the line came from, one source for
 * each bit of the unit mask. Every source beyond its own L2 (0x01) is a
 * reference to the L3, and every source beyond its own complex (0x02) is a miss.
 */
static const struct event_pair zen2_demand_fills = { "r5a43", "r5843" };
static const struct event_pair zen3_data_fills = { "r5e44", "r5c44" };
static const struct event_pair zen4_data_fills = { "rde44", "rdc44" };
static const struct event_pair zen5_l2_fills = { "r10000de65", "r10000dc65" };

static const struct event_pair arm_l2 = { "l2d_cache", "l2d_cache_refill" };
static const struct event_pair arm_l3 = { "l3d_cache", "l3d_cache_refill" };
static const struct event_pair arm_last = { "ll_cache_rd", "ll_cache_miss_rd" };

static bool starts_with(const char *name, const char *prefix)
{
	return !strncasecmp(name, prefix, strlen(prefix));
}

static const struct event_pair *amd_l3_events(u32 family, u32 model)
{
	u32 series = model >> 4;

	switch (family) {
	case 0x17:
		return series >= 3 ? &zen2_demand_fills : NULL;
	case 0x19:
		if (series == 0 || series == 2 || series == 4 || series == 5)
			return &zen3_data_fills;
		return &zen4_data_fills;
	case 0x1a:
		return &zen5_l2_fills;
	default:
		return NULL;
	}
}

static struct cache_events x86_events(void)
{
	FILE *file = kt_pmu_open_file("proc/cpuinfo");
	char line[128], vendor[16] = "";
	u32 family = 0, model = 0;

	/* A blank line ends the first CPU's part. */
	while (file && fgets(line, sizeof(line), file) && strcmp(line, "\n")) {
		const char *value = strchr(line, ':') ?: ":";

		if (starts_with(line, "vendor_id\t"))
			snprintf(vendor, sizeof(vendor), "%.12s", value + strspn(value, ": "));
		else if (starts_with(line, "cpu family\t"))
			family = strtoul(value + 1, NULL, 10);
		else if (starts_with(line, "model\t"))
			model = strtoul(value + 1, NULL, 10);
	}
	if (file)
		fclose(file);
	if (!strcmp(vendor, "AuthenticAMD") || !strcmp(vendor, "HygonGenuine"))
		return (struct cache_events){ &generic, amd_l3_events(family, model) };
	return (struct cache_events){ .last = *vendor ? &generic : NULL };
}

/* An Arm PMU lists in sysfs only the events that it implements. */
static const struct event_pair *if_implemented(const struct event_pair *pair)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];
	u32 count = kt_pmu_cores(cores);

	for (u32 i = 0; i < count; i++)
		if (!kt_pmu_has_event(cores[i], pair->references) ||
		    !kt_pmu_has_event(cores[i], pair->misses))
			return NULL;
	return pair;
}

/* How many levels of cache the first CPU has, or 0 if the kernel does not say. */
static u32 count_levels(void)
{
	u32 levels = 0;

	for (u32 index = 0;; index++) {
		char path[64];
		u64 level;

		snprintf(path, sizeof(path), "sys/devices/system/cpu/cpu0/cache/index%u/level",
			 index);
		if (!kt_pmu_read_number(path, &level))
			return levels;
		levels = KT_MAX(levels, (u32)level);
	}
}

static struct cache_events find_events(void)
{
	struct cache_events events;

	/* Opening these fails with the real cause, which is that there is no PMU. */
	if (!kt_pmu_core_names())
		return (struct cache_events){ &generic, &generic };

	if (kt_pmu_named("cpu") || kt_pmu_named("cpu_core")) {
		events = x86_events();
	} else {
		events.l2 = if_implemented(&arm_l2);
		events.last = if_implemented(&arm_last) ?: if_implemented(&arm_l3);
	}
	if (count_levels() == 2) {
		events.l2 = events.l2 ?: events.last;
		events.last = events.last ?: events.l2;
	}
	return events;
}

int kt_cache_check_alias(const char *name)
{
	if (starts_with(name, "PAPI_l3_") && count_levels() == 2)
		return kt_fail(ENODEV, "this machine has no L3 cache; %s",
			       "LLC-references and LLC-misses count its last level");
	return 0;
}

int kt_cache_resolve(const char **name)
{
	bool l2 = !strcasecmp(*name, "L2-references") || !strcasecmp(*name, "L2-misses");
	const struct event_pair *pair;
	struct cache_events events;

	if (!l2 && !starts_with(*name, "LLC-"))
		return 0;

	events = find_events();
	pair = l2 ? events.l2 : events.last;
	if (!pair)
		return kt_fail(ENODEV, "this CPU has no known events for its %s cache%s",
			       l2 ? "L2" : "last-level",
			       events.l2 ? "; L2-references and L2-misses count its L2" : "");
	if (!strcasecmp(strchr(*name, '-'), "-references"))
		*name = pair->references;
	else if (!strcasecmp(strchr(*name, '-'), "-misses"))
		*name = pair->misses;
	return 0;
}

const char *kt_cache_default_events(void)
{
	struct cache_events events = find_events();

	if (events.last)
		return "LLC-references,LLC-misses";
	return events.l2 ? "L2-references,L2-misses" : "cache-references,cache-misses";
}

const char *kt_cache_level(const struct kt_perf_event *event, u32 arch)
{
	if (starts_with(event->name, "LLC-"))
		return "LLC";
	if (starts_with(event->name, "L2-"))
		return "L2";
	if (starts_with(event->name, "L1-"))
		return "L1";
	if (arch == KT_ARCH_ARM64 && (kt_cache_is_references(event) || kt_cache_is_misses(event)))
		return "L1";
	return NULL;
}

bool kt_cache_is_references(const struct kt_perf_event *event)
{
	return kt_perf_event_is_generic(event, PERF_COUNT_HW_CACHE_REFERENCES) ||
	       starts_with(event->name, "LLC-references") ||
	       starts_with(event->name, "L2-references");
}

bool kt_cache_is_misses(const struct kt_perf_event *event)
{
	return kt_perf_event_is_generic(event, PERF_COUNT_HW_CACHE_MISSES) ||
	       starts_with(event->name, "LLC-misses") || starts_with(event->name, "L2-misses");
}
