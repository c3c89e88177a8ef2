/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMUs that sysfs describes. Private to this folder. */
#ifndef KT_PMU_PMU_H
#define KT_PMU_PMU_H

#include <stdio.h>

#include "lib/pmu/perf_event.h"

struct kt_pmu {
	char name[KT_NAME_LEN];
	u32 type;
	bool core;	/* the CPU's own counters, for one kind of core */
	bool online;	/* some core of that kind is online */
};

/* These two are laid out like a KT_VEC, and have tags so that they can be passed around. */
struct kt_pmu_list {
	struct kt_pmu *at;
	size_t n, cap;
};

struct kt_words {
	char **at;
	size_t n, cap;
};

/* Every PMU, sorted by name. */
const struct kt_pmu_list *kt_pmus(void);
const struct kt_pmu *kt_pmu_named(const char *name);
/* The PMU that serves @code, or NULL. */
const struct kt_pmu *kt_pmu_of(const struct kt_event_code *code);
/* Fills @cores with a PMU for each kind of core, and returns how many there are. */
u32 kt_pmu_cores(const struct kt_pmu *cores[KT_MAX_CORE_KINDS]);

/* Adds the sorted names in @pmu's @folder, "events" or "format". */
void kt_pmu_entries(const struct kt_pmu *pmu, const char *folder, struct kt_words *names);
void kt_words_free(struct kt_words *words);

bool kt_pmu_has_event(const struct kt_pmu *pmu, const char *name);
int kt_pmu_set_field(const struct kt_pmu *pmu, struct kt_event_code *code, const char *field,
		     u64 value);
/* @terms are what stands between the slashes: event names, and field[=value]. */
int kt_pmu_encode(const struct kt_pmu *pmu, const char *terms, struct kt_event_code *code);

/* These take a path such as "proc/cpuinfo", below the root that kt_pmu_set_root() chose. */
FILE *kt_pmu_open_file(const char *path);
bool kt_pmu_read_number(const char *path, u64 *number);
/* kernel.perf_event_paranoid; false if it cannot be read. */
bool kt_read_paranoid(int *level);

#endif
