// SPDX-License-Identifier: GPL-2.0-only
/* Lists the perf events that this machine can count. */
#include <linux/perf_event.h>
#include <unistd.h>

#include "lib/pmu/names.h"

static int try_code(const struct kt_perf_event *event, u32 code, bool user_only)
{
	struct perf_event_attr attr;
	int fd;

	kt_perf_event_attr(event, code, &attr);
	attr.disabled = 1;
	attr.exclude_kernel = user_only;
	fd = kt_perf_event_open(&attr, 0, -1, -1);
	return fd < 0 ? fd : close(fd);
}

static bool can_count(const struct kt_perf_event *event)
{
	if (kt_perf_event_is_hardware(event) && !kt_pmu_core_names())
		return false;
	for (u32 code = 0; code < event->nr_codes; code++) {
		int err = try_code(event, code, true);

		/* Some PMUs cannot tell the modes apart. */
		if (err && !kt_perf_event_is_hardware(event))
			err = try_code(event, code, false);
		if (!err || err == -EACCES || err == -EPERM)
			return true;
	}
	return false;
}

static bool is_usable(enum kt_perf_name_kind kind, const char *name)
{
	struct kt_perf_event_spec spec;

	/* The kernel takes any raw code, so trying one proves nothing. */
	if (kind == KT_PERF_NAMES_NATIVE || kind == KT_PERF_NAMES_FIELD)
		return true;
	return !kt_perf_event_parse(name, &spec) && can_count(&spec.term[0]) &&
	       (spec.nr_terms == 1 || can_count(&spec.term[1]));
}

void kt_perf_event_list(unsigned int kinds,
			void (*each)(void *context, enum kt_perf_name_kind kind, const char *name),
			void *context)
{
	for (u32 kind = 1; kind <= KT_PERF_NAMES_FIELD; kind <<= 1) {
		struct kt_words names = {};

		if (kinds & kind)
			kt_perf_event_names(kind, &names);
		kt_vec_each(name, &names)
			if (is_usable(kind, *name))
				each(context, kind, *name);
		kt_words_free(&names);
	}
}
