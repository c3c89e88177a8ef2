// SPDX-License-Identifier: GPL-2.0-only
/*
 * --dry-run. Some usage errors show only once a view starts, so this runs the view on an
 * empty trace.
 */
#include <stdio.h>
#include <unistd.h>

#include "ktracedump.h"
#include "lib/live/ringset.h"
#include "lib/pmu/perf_event.h"

/*
 * A real trace may have a column for any perf event. If the column that was not found
 * names one, this adds it as a counter and returns true.
 */
static bool add_missing_counter(struct kt_config *config)
{
	char name[KT_NAME_LEN], *why = kt_strdup(kt_error());
	struct kt_perf_event_spec spec;
	bool added;

	/* A dot stands for a comma among a PMU's terms, and otherwise for a colon. */
	memcpy(name, kt_missing_column, sizeof(name));
	for (char *dot = name; (dot = strchr(dot, '.'));)
		*dot = strchr(dot, '/') ? ',' : ':';
	added = *name && config->nr_counters < KT_MAX_COUNTERS && !kt_perf_event_parse(name, &spec);
	if (added)
		config->counters[config->nr_counters++] = spec.term[0];
	*kt_missing_column = '\0';
	kt_set_error("%s", why);
	free(why);
	return added;
}

static void add_value_names(struct kt_dict *names)
{
	for (const char *at = options.value_names ?: ""; *at; at += *at == ',') {
		size_t bytes = strcspn(at, ",");

		if (bytes)
			kt_dict_add(names, at, bytes);
		at += bytes;
	}
}

int dry_run(void)
{
	struct kt_config config = {};
	struct kt_out discarded = {};
	int err, saved_stderr = dup(STDERR_FILENO);

	/* The view's warnings would describe the empty trace, so they are hidden. */
	if (saved_stderr < 0 || !freopen("/dev/null", "w", stderr))
		return kt_fail_errno("cannot open /dev/null");
	do {
		struct kt_source *empty = kt_ringset_new();

		empty->trace.config = config;
		empty->trace.totals_final = true;
		add_value_names(&empty->trace.probes.names);
		err = dump_report(empty, &discarded);
	} while (err == -KT_EUSAGE && add_missing_counter(&config));
	kt_out_close(&discarded);
	fflush(stderr);
	dup2(saved_stderr, STDERR_FILENO);
	close(saved_stderr);
	return err == -KT_EUSAGE ? err : 0;
}
