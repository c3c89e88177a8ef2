// SPDX-License-Identifier: GPL-2.0-only
/* --pmu and --no-pmu: the counters that are read into every record. */
#include "actions.h"
#include "lib/out/escape.h"
#include "lib/pmu/perf_event.h"

static int add_event(const char *name, struct kt_config *config)
{
	struct kt_perf_event_spec spec;
	int err = kt_perf_event_parse(name, &spec);

	if (err)
		return err;
	for (u32 i = 0; i < config->nr_counters; i++)
		if (!strcasecmp(config->counters[i].name, spec.term[0].name))
			return kt_fail(EINVAL, "%s is named twice", name);
	if (config->nr_counters + spec.nr_terms > KT_MAX_COUNTERS)
		return kt_fail(ERANGE, "the limit is %d counters%s", KT_MAX_COUNTERS,
			       spec.nr_terms > 1 ? ", and a difference of events takes two" : "");
	spec.term[1].flags |= KT_EVENT_SUBTRACT;
	for (u32 i = 0; i < spec.nr_terms; i++)
		config->counters[config->nr_counters++] = spec.term[i];
	return 0;
}

static int change_pmu(struct line *line __maybe_unused, const struct action *action,
		      struct kt_config *config)
{
	config->nr_counters = 0;
	memset(config->counters, 0, sizeof(config->counters));
	for (const char *at = action->arg; at;) {
		size_t length = kt_perf_name_length(at);
		char *name = kt_format("%.*s", (int)length, at);
		int err = add_event(name, config);

		free(name);
		if (err)
			return kt_fail(-err, "--pmu: %s", kt_error());
		at = at[length] ? at + length + 1 : NULL;
	}
	return 0;
}

static int parse_pmu(struct line *line, struct action *action)
{
	struct kt_config scratch;
	int err = change_pmu(line, action, &scratch);

	/* An event that this machine lacks is not a usage error. It fails when preparing. */
	return err == -ENODEV ? 0 : err;
}

const struct action_ops pmu_ops = SETTING_OPS(parse_pmu, KT_SET_COUNTERS, change_pmu);
const struct action_ops no_pmu_ops = SETTING_OPS(NULL, KT_SET_COUNTERS, change_pmu);
