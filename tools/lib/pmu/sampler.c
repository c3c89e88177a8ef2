// SPDX-License-Identifier: GPL-2.0-only
#include "lib/pmu/sampler.h"

#include <linux/perf_event.h>
#include <stdint.h>

#include "lib/out/number.h"
#include "lib/pmu/perf_event.h"

#define MIN_TIMED_PERIOD	(NSEC_PER_SEC / KT_MAX_SAMPLE_HZ)

/* These are primes, so that samples do not fall into step with a loop. */
#define TIMED_PERIOD		1000003
#define CYCLES_PERIOD		2000003
#define HARDWARE_PERIOD		10007

bool kt_sampler_is_timed(const struct kt_sampler *sampler)
{
	const struct kt_event_code *code = &sampler->event.codes[0];

	return code->type == PERF_TYPE_SOFTWARE && (code->config == PERF_COUNT_SW_CPU_CLOCK ||
						    code->config == PERF_COUNT_SW_TASK_CLOCK);
}

int kt_sampler_parse_rate(const char *text, struct kt_sampler *sampler)
{
	u64 hz;

	if (!kt_parse_u64(text, &hz) || !hz || hz > KT_MAX_SAMPLE_HZ)
		return kt_fail(EINVAL, "'%s' is not a rate from 1 to the limit of %d Hz", text,
			       KT_MAX_SAMPLE_HZ);
	*sampler = (struct kt_sampler){
		.period = NSEC_PER_SEC / hz,
		.event = {
			.nr_codes = 1,
			.codes = { {
				.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
			} },
			.name = KT_PROFILE_NAME,
		},
	};
	return 0;
}

static u64 default_period(const struct kt_sampler *sampler)
{
	if (kt_sampler_is_timed(sampler))
		return TIMED_PERIOD;
	if (kt_perf_event_is_cycles(&sampler->event) ||
	    kt_perf_event_is_instructions(&sampler->event))
		return CYCLES_PERIOD;
	return kt_perf_event_is_hardware(&sampler->event) ? HARDWARE_PERIOD : 1;
}

int kt_sampler_make(const char *event, u64 period, struct kt_sampler *sampler)
{
	struct kt_perf_event_spec spec;
	int err = kt_perf_event_parse(event, &spec);

	if (err)
		return err;
	if (spec.nr_terms > 1)
		return kt_fail(EINVAL, "%s is the difference of two events, and cannot be sampled",
			       event);
	*sampler = (struct kt_sampler){ .event = spec.term[0] };
	sampler->period = period ?: default_period(sampler);
	if (sampler->period > INT64_MAX)
		return kt_fail(EINVAL, "the period of %s must be below 2^63", event);
	if (kt_sampler_is_timed(sampler) && sampler->period < MIN_TIMED_PERIOD)
		return kt_fail(EINVAL, "%s counts nanoseconds, so the limit of %d Hz needs %s %llu",
			       event, KT_MAX_SAMPLE_HZ, "a period of at least", MIN_TIMED_PERIOD);
	return 0;
}

/* The slashes of pmu/terms/ come in pairs, so an odd one is the period's. */
int kt_sampler_parse(const char *text, struct kt_sampler *sampler)
{
	const char *slash = strrchr(text, '/');
	size_t slashes = 0;
	char *event;
	u64 period;
	int err;

	for (const char *at = text; *at; at++)
		slashes += *at == '/';
	if (!slash || (slashes % 2 == 0 && !kt_parse_u64(slash + 1, &period)))
		return kt_sampler_make(text, 0, sampler);
	if (!kt_parse_u64(slash + 1, &period) || !period)
		return kt_fail(EINVAL, "the period in '%s' is not a number from 1 up", text);
	event = kt_format("%.*s", (int)(slash - text) + (slashes % 2 == 0), text);
	err = kt_sampler_make(event, period, sampler);
	free(event);
	return err;
}

void kt_out_samplers(struct kt_out *out, const struct kt_config *config)
{
	for (u32 i = 0; i < config->nr_samplers; i++) {
		const struct kt_sampler *sampler = &config->samplers[i];

		kt_out_str(out, i ? ", " : "");
		if (sampler->period && !strcmp(sampler->event.name, KT_PROFILE_NAME))
			kt_out_printf(out, "%llu Hz", NSEC_PER_SEC / sampler->period);
		else
			kt_out_printf(out, "every %llu %s", sampler->period, sampler->event.name);
	}
}

void kt_out_sample_losses(struct kt_out *out, const struct kt_trace *trace)
{
	struct kt_cpu_status sum = kt_trace_sum_cpus(trace);
	u64 missed = sum.missed_samples, throttles = sum.throttles, failed = 0;
	const char *comma = "";

	kt_vec_each(cpu, &trace->cpus)
		failed += cpu->failed_samplers > 0;
	if (missed) {
		kt_out_printf(out, "%s sample%s missed while a CPU could not be interrupted",
			      kt_human_count(missed), kt_plural(missed));
		comma = "; ";
	}
	if (throttles) {
		kt_out_printf(out, "%sthe kernel throttled sampling %s time%s, so counts are low%s",
			      comma, kt_human_count(throttles), kt_plural(throttles),
			      " (see kernel.perf_event_max_sample_rate)");
		comma = "; ";
	}
	if (failed)
		kt_out_printf(out, "%sa sampler could not run on %llu CPU%s", comma, failed,
			      kt_plural(failed));
}
