// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks up the CPU maker's own event names in libpfm4.
 *
 * The library is loaded only when it is needed. Relocating its tables takes some 300
 * page faults, and at start-up those would be traced, before a command can leave
 * itself out: enough to push much of a benchmark out of the rings.
 */
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#include "lib/pmu/names.h"

#define LIBPFM(function)	((typeof(&(function)))dlsym(library, #function))

static void *library;

static bool start(void)
{
	static int result = PFM_ERR_NOINIT;

	if (result == PFM_ERR_NOINIT) {
		library = dlopen("libpfm.so.4", RTLD_NOW);
		if (!library)
			kt_warn("the CPU maker's event names are unavailable: %s", dlerror());
		result = library ? LIBPFM(pfm_initialize)() : PFM_ERR_NOTSUPP;
	}
	return result == PFM_SUCCESS;
}

static bool is_core_pmu(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return LIBPFM(pfm_get_pmu_info)(pmu, info) == PFM_SUCCESS && info->is_present &&
	       info->type == PFM_PMU_TYPE_CORE;
}

/* Adds a code, unless @event already has one for that PMU. Returns libpfm4's result. */
static int add_code(const char *name, struct kt_perf_event *event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	int result = LIBPFM(pfm_get_os_event_encoding)(name, PFM_PLM0 | PFM_PLM3,
						       PFM_OS_PERF_EVENT, &arg);

	if (result != PFM_SUCCESS)
		return result;
	if (attr.type == PERF_TYPE_TRACEPOINT)
		return PFM_ERR_NOTFOUND;
	for (u32 i = 0; i < event->nr_codes; i++)
		if (event->codes[i].type == attr.type)
			return result;

	event->codes[event->nr_codes++] = (struct kt_event_code){
		.type = attr.type, .config = attr.config,
		.config1 = attr.config1, .config2 = attr.config2,
	};
	event->flags = (attr.exclude_user ? KT_EVENT_NO_USER : 0) |
		       (attr.exclude_kernel ? KT_EVENT_NO_KERNEL : 0);
	return result;
}

/* Each kind of core has its own table in libpfm4, so look @name up in all of them. */
static void add_other_cores(const char *name, struct kt_perf_event *event)
{
	const struct kt_pmu *cores[KT_MAX_CORE_KINDS];
	u32 nr_kinds = kt_pmu_cores(cores);
	pfm_pmu_info_t info;

	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX && event->nr_codes < nr_kinds; pmu++) {
		char *full;

		if (!is_core_pmu(pmu, &info))
			continue;
		full = kt_format("%s::%s", info.name, name);
		add_code(full, event);
		free(full);
	}
}

int kt_native_find(const char *name, struct kt_perf_event *event)
{
	/* The library would stop at a comma, and accept what came before. */
	int result = !strchr(name, ',') && start() ? add_code(name, event) : PFM_ERR_NOTFOUND;

	if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL)
		return -ENOENT;
	if (result != PFM_SUCCESS)
		return kt_fail(EINVAL, "%s", LIBPFM(pfm_strerror)(result));
	if (!strstr(name, "::") && kt_perf_event_is_hardware(event))
		add_other_cores(name, event);
	return 0;
}

/* An event with unit masks is listed once with each. */
static void list_event(int index, struct kt_words *names)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	size_t before = names->n;

	if (LIBPFM(pfm_get_event_info)(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (LIBPFM(pfm_get_event_attr_info)(index, i, PFM_OS_NONE, &attr) == PFM_SUCCESS &&
		    attr.type == PFM_ATTR_UMASK)
			*kt_vec_push(names) = kt_format("%s:%s", event.name, attr.name);
	}
	if (names->n == before)
		*kt_vec_push(names) = kt_strdup(event.name);
}

void kt_native_list(struct kt_words *names)
{
	pfm_pmu_info_t info;

	if (!kt_pmu_core_names() || !start())
		return;
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
		if (is_core_pmu(pmu, &info))
			for (int i = info.first_event; i >= 0; i = LIBPFM(pfm_get_event_next)(i))
				list_event(i, names);
}
