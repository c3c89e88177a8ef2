// SPDX-License-Identifier: GPL-2.0-only
/* --profile, --sample and their --no- forms, and the user stacks of a run. */
#include <unistd.h>

#include "actions.h"
#include "lib/file/file.h"
#include "lib/live/live.h"
#include "lib/record/collector.h"
#include "lib/out/spill.h"
#include "lib/pmu/sampler.h"
#include "report.h"
#include "run.h"

static bool is_rate(const struct action *action)
{
	return action->ops == &profile_ops || action->ops == &no_profile_ops;
}

static int read_sampler(const struct action *action, struct kt_sampler *sampler)
{
	int err = is_rate(action) ? kt_sampler_parse_rate(action->arg, sampler) :
				    kt_sampler_parse(action->arg, sampler);

	sampler->flags = KT_SAMPLER_STACKS;
	return err ? kt_fail(-err, "%s: %s", action->name, kt_error()) : 0;
}

/* An event that this machine lacks is not a usage error. It fails when preparing. */
static int parse_sampler(struct line *line __maybe_unused, struct action *action)
{
	struct kt_sampler scratch;
	int err = read_sampler(action, &scratch);

	return err == -ENODEV ? 0 : err;
}

static void drop_samplers(struct kt_config *config, bool rates)
{
	u32 kept = 0;

	for (u32 i = 0; i < config->nr_samplers; i++)
		if (!strcmp(config->samplers[i].event.name, KT_PROFILE_NAME) != rates)
			config->samplers[kept++] = config->samplers[i];
	config->nr_samplers = kept;
}

static int change_samplers(struct line *line __maybe_unused, const struct action *action,
			   struct kt_config *config)
{
	struct kt_sampler sampler;
	u32 slot = 0;
	int err;

	if (!action->arg) {
		drop_samplers(config, is_rate(action));
		return 0;
	}
	err = read_sampler(action, &sampler);
	if (err)
		return err;
	/* Naming an event again only changes its period. */
	while (slot < config->nr_samplers &&
	       strcmp(config->samplers[slot].event.name, sampler.event.name))
		slot++;
	if (slot == KT_MAX_SAMPLERS)
		return kt_fail(ERANGE, "%s %s: the limit is %d samplers; %s", action->name,
			       action->arg, KT_MAX_SAMPLERS, "--no-sample drops the earlier ones");
	config->samplers[slot] = sampler;
	config->nr_samplers = KT_MAX(config->nr_samplers, slot + 1);
	return 0;
}

const struct action_ops profile_ops = SETTING_OPS(parse_sampler, KT_SET_SAMPLERS, change_samplers);
const struct action_ops no_profile_ops = SETTING_OPS(NULL, KT_SET_SAMPLERS, change_samplers);
const struct action_ops sample_ops = SETTING_OPS(parse_sampler, KT_SET_SAMPLERS, change_samplers);
const struct action_ops no_sample_ops = SETTING_OPS(NULL, KT_SET_SAMPLERS, change_samplers);

/* With -o, the recorder's threads keep the collector up to date. */
int samples_tick(struct run *run)
{
	if (run->collector && !run->recorder)
		kt_collector_read_mappings(run->collector);
	return 0;
}

/* The rings keep their records, and the report reads a copy with the stacks unwound. */
int samples_report(struct run *run)
{
	struct kt_source *source;
	int err, fd = kt_temp_file();
	char *path;

	if (fd < 0)
		return fd;
	path = kt_format("/proc/%d/fd/%d", getpid(), fd);
	*kt_vec_push(&run->line->run.report_words) = path;
	err = kt_live_open(&source);
	if (!err) {
		kt_collector_attach(run->collector, source);
		err = kt_file_save(source, path);
		kt_source_close(source);
	}
	err = err ?: report_print(&run->line->run);
	if (!err)
		kt_live_note_read(&run->line->trace.status);
	close(fd);
	return err;
}
