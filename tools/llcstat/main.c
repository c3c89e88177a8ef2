// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "lib/pmu/cache.h"
#include "lib/pmu/sampler.h"
#include "lib/sampling/command.h"
#include "lib/views/views.h"

enum { OPTION_EVENTS = KT_SAMPLING_OWN };

static const char *chosen_events;
static u64 period = 100;

static int option(struct kt_sampling *sampling __maybe_unused, int code, const char *arg)
{
	if (code == 't')
		kt_llcstat_by_thread = true;
	else if (code == OPTION_EVENTS)
		chosen_events = arg;
	else if (!kt_parse_u64(arg, &period) || !period)
		return kt_usage_error("the sample period is a number from 1 up, not '%s'", arg);
	return 0;
}

static int plan(struct kt_sampling *sampling)
{
	struct kt_sampler *samplers = sampling->config.samplers;
	const char *events = chosen_events ?: kt_cache_default_events();
	size_t len = kt_perf_name_length(events);
	const char *misses = events + len + !!events[len];
	char *references;
	int err;

	if (!len || !*misses || misses[kt_perf_name_length(misses)])
		return kt_usage_error("--events needs two, as REFS,MISSES, not '%s'", events);
	references = kt_format("%.*s", (int)len, events);
	err = kt_sampler_make(references, period, &samplers[0]) ?:
	      kt_sampler_make(misses, period, &samplers[1]);
	free(references);
	sampling->config.nr_samplers = 2;

	if (sampling->duration_ns)
		snprintf(sampling->banner, sizeof(sampling->banner),
			 "Running for %.10g seconds or hit Ctrl-C to end.",
			 (double)sampling->duration_ns / NSEC_PER_SEC);
	else
		snprintf(sampling->banner, sizeof(sampling->banner), "Running; hit Ctrl-C to end.");
	sampling->banner_is_report = true;
	return err;
}

static const struct kt_sampling_command llcstat = {
	.name = "llcstat",
	.help = "Usage: llcstat [OPTION]... [SECONDS]\n"
		"Sum up cache references and misses by process and CPU, for SECONDS (10) or\n"
		"until Ctrl-C.\n\n"
		"  -c, --sample_period N take one sample in every N events (100)\n"
		"  -t, --tid             a row for each thread\n"
		"  --events REFS,MISSES  other events than the last-level cache's\n",
	.view = &kt_llcstat_view,
	.letters = KT_SAMPLING_LETTERS "c:t",
	.options = KT_SAMPLING_OPTIONS(
		{ "sample_period", required_argument, NULL, 'c' },
		{ "tid", no_argument, NULL, 't' },
		{ "events", required_argument, NULL, OPTION_EVENTS },
	),
	.default_ns = 10 * NSEC_PER_SEC,
	.option = option,
	.plan = plan,
};

int main(int argc, char **argv)
{
	return kt_sampling_main(&llcstat, argc, argv);
}
