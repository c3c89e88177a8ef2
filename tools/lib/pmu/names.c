// SPDX-License-Identifier: GPL-2.0-only
#include "lib/pmu/names.h"

#include <linux/perf_event.h>
#include <stdio.h>

#define HW(id, ...)	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, { __VA_ARGS__ } }
#define SW(id, ...)	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, { __VA_ARGS__ } }

static const struct generic {
	u32 type, config;
	const char *names[2];
} generics[] = {
	HW(CPU_CYCLES, "cycles", "cpu-cycles"),
	HW(INSTRUCTIONS, "instructions"),
	HW(CACHE_REFERENCES, "cache-references"),
	HW(CACHE_MISSES, "cache-misses"),
	HW(BRANCH_INSTRUCTIONS, "branches", "branch-instructions"),
	HW(BRANCH_MISSES, "branch-misses"),
	HW(BUS_CYCLES, "bus-cycles"),
	HW(STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend"),
	HW(STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend"),
	HW(REF_CPU_CYCLES, "ref-cycles"),
	SW(CPU_CLOCK, "cpu-clock"),
	SW(TASK_CLOCK, "task-clock"),
	SW(PAGE_FAULTS, "page-faults", "faults"),
	SW(PAGE_FAULTS_MIN, "minor-faults"),
	SW(PAGE_FAULTS_MAJ, "major-faults"),
	SW(CONTEXT_SWITCHES, "context-switches", "cs"),
	SW(CPU_MIGRATIONS, "cpu-migrations", "migrations"),
	SW(ALIGNMENT_FAULTS, "alignment-faults"),
	SW(EMULATION_FAULTS, "emulation-faults"),
	SW(CGROUP_SWITCHES, "cgroup-switches"),
};

static const char * const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache",
	[PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
	[PERF_COUNT_HW_CACHE_LL] = "LLC",
	[PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB",
	[PERF_COUNT_HW_CACHE_BPU] = "branch",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* By operation, then by result. */
static const char * const accesses[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

#define NR_CACHE_EVENTS	(ARRAY_SIZE(caches) * ARRAY_SIZE(accesses))

#define PAPI(name, ...)		{ KT_PERF_NAMES_PAPI, "PAPI_" name, { __VA_ARGS__ } }
#define SOLARIS(name, ...)	{ KT_PERF_NAMES_SOLARIS, name, { __VA_ARGS__ } }
/* cache.c finds the events behind these. They are here to be listed and suggested. */
#define LEVEL(name)		{ KT_PERF_NAMES_CACHE, name, { name } }

static const struct alias {
	enum kt_perf_name_kind kind;
	const char *name;
	const char *terms[2];
} aliases[] = {
	LEVEL("L2-references"),
	LEVEL("L2-misses"),
	LEVEL("LLC-references"),
	LEVEL("LLC-misses"),
	PAPI("tot_cyc", "cycles"),
	PAPI("ref_cyc", "ref-cycles"),
	PAPI("tot_ins", "instructions"),
	PAPI("br_ins", "branches"),
	PAPI("br_msp", "branch-misses"),
	PAPI("br_prc", "branches", "branch-misses"),
	PAPI("ld_ins", "L1-dcache-loads"),
	PAPI("sr_ins", "L1-dcache-stores"),
	PAPI("stl_icy", "stalled-cycles-frontend"),
	PAPI("res_stl", "stalled-cycles-backend"),
	PAPI("l1_dcr", "L1-dcache-loads"),
	PAPI("l1_dcw", "L1-dcache-stores"),
	PAPI("l1_dcm", "L1-dcache-load-misses"),
	PAPI("l1_ldm", "L1-dcache-load-misses"),
	PAPI("l1_stm", "L1-dcache-store-misses"),
	PAPI("l1_ica", "L1-icache-loads"),
	PAPI("l1_icr", "L1-icache-loads"),
	PAPI("l1_icm", "L1-icache-load-misses"),
	PAPI("l1_ich", "L1-icache-loads", "L1-icache-load-misses"),
	PAPI("l3_tca", "LLC-references"),
	PAPI("l3_tcm", "LLC-misses"),
	PAPI("l3_tch", "LLC-references", "LLC-misses"),
	PAPI("l3_tcr", "LLC-loads"),
	PAPI("l3_tcw", "LLC-stores"),
	PAPI("l3_ldm", "LLC-load-misses"),
	PAPI("l3_stm", "LLC-store-misses"),
	PAPI("tlb_dm", "dTLB-load-misses"),
	PAPI("tlb_im", "iTLB-load-misses"),
	SOLARIS("Cycle_cnt", "cycles"),
	SOLARIS("Instr_cnt", "instructions"),
	SOLARIS("inst_retired", "instructions"),
	SOLARIS("EC_ref", "LLC-references"),
	SOLARIS("EC_hit", "LLC-references", "LLC-misses"),
};

/* Writes the name of cache event number @n, and returns its config. */
static u64 cache_event(size_t n, char name[KT_NAME_LEN])
{
	size_t cache = n / ARRAY_SIZE(accesses), access = n % ARRAY_SIZE(accesses);

	snprintf(name, KT_NAME_LEN, "%s-%s", caches[cache], accesses[access]);
	return cache | access / 2 << 8 | access % 2 << 16;
}

bool kt_generic_find(const char *name, struct kt_event_code *code)
{
	char known[KT_NAME_LEN];

	for (const struct generic *it = generics; it < generics + ARRAY_SIZE(generics); it++) {
		*code = (struct kt_event_code){ .type = it->type, .config = it->config };
		if (!strcasecmp(name, it->names[0]) ||
		    (it->names[1] && !strcasecmp(name, it->names[1])))
			return true;
	}
	code->type = PERF_TYPE_HW_CACHE;
	for (size_t n = 0; n < NR_CACHE_EVENTS; n++) {
		code->config = cache_event(n, known);
		if (!strcasecmp(name, known))
			return true;
	}
	return false;
}

bool kt_alias_find(const char *name, const char *terms[2])
{
	for (const struct alias *it = aliases; it < aliases + ARRAY_SIZE(aliases); it++) {
		if (!strcasecmp(name, it->name)) {
			memcpy(terms, it->terms, sizeof(it->terms));
			return true;
		}
	}
	return false;
}

static void list_generic(enum kt_perf_name_kind kind, struct kt_words *names)
{
	char name[KT_NAME_LEN];

	for (const struct generic *it = generics; it < generics + ARRAY_SIZE(generics); it++)
		if (kind == (it->type == PERF_TYPE_HARDWARE ? KT_PERF_NAMES_HARDWARE :
							      KT_PERF_NAMES_SOFTWARE))
			*kt_vec_push(names) = kt_strdup(it->names[0]);
	for (size_t n = 0; kind == KT_PERF_NAMES_CACHE && n < NR_CACHE_EVENTS; n++) {
		cache_event(n, name);
		*kt_vec_push(names) = kt_strdup(name);
	}
	for (const struct alias *it = aliases; it < aliases + ARRAY_SIZE(aliases); it++)
		if (kind == it->kind)
			*kt_vec_push(names) = kt_strdup(it->name);
}

static void list_sysfs(struct kt_words *names)
{
	kt_vec_each(pmu, kt_pmus()) {
		struct kt_words events = {};

		kt_pmu_entries(pmu, "events", &events);
		kt_vec_each(event, &events)
			*kt_vec_push(names) = kt_format("%s/%s/", pmu->name, *event);
		kt_words_free(&events);
	}
}

void kt_perf_event_names(enum kt_perf_name_kind kind, struct kt_words *names)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];

	if (kind == KT_PERF_NAMES_SYSFS)
		list_sysfs(names);
	else if (kind == KT_PERF_NAMES_NATIVE)
		kt_native_list(names);
	else if (kind != KT_PERF_NAMES_FIELD)
		list_generic(kind, names);
	else if (kt_pmu_cores(cores))
		kt_pmu_entries(cores[0], "format", names);
}
