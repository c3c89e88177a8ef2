// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdio.h>

#include "lib/pmu/sampler.h"
#include "lib/sampling/command.h"
#include "lib/views/views.h"

enum { OPTION_BY = KT_SAMPLING_OWN };

static const char *rate = "97";
static const char *key;

static int option(struct kt_sampling *sampling, int code, const char *arg)
{
	u64 pid;

	if (code == 'F')
		rate = arg;
	else if (code == OPTION_BY)
		key = arg;
	else if (kt_parse_u64(arg, &pid) && pid && pid <= INT_MAX)
		*kt_vec_push(&sampling->pids) = pid;
	else
		return kt_usage_error("-p needs a process id, not '%s'", arg);
	return 0;
}

static const char *default_key(const struct kt_sampling *sampling)
{
	if (!strcmp(sampling->format, "folded"))
		return "stack";
	return sampling->argv || sampling->pids.n ? "ustack" : "exec";
}

static int plan(struct kt_sampling *sampling)
{
	struct kt_sampler *sampler = sampling->config.samplers;
	int err;

	if (sampling->argv && sampling->pids.n)
		return kt_usage_error("-p and a command each choose what to sample; give one");
	err = kt_profile_by(key ?: default_key(sampling)) ?: kt_sampler_parse_rate(rate, sampler);
	if (err)
		return err;
	/* A file may be asked for any profile later. */
	sampler->flags = sampling->output ? KT_SAMPLER_STACKS : kt_profile_stacks();
	sampling->config.nr_samplers = 1;
	if (!sampling->argv)
		snprintf(sampling->banner, sizeof(sampling->banner), "Sampling at %llu Hz...%s",
			 NSEC_PER_SEC / sampler->period,
			 sampling->duration_ns ? "" : " Hit Ctrl-C to end.");
	return 0;
}

static const struct kt_sampling_command ktprof = {
	.name = "ktprof",
	.help = "Usage: ktprof [OPTION]... [SECONDS | -- CMD [ARG]...]\n"
		"Show where the CPUs spend their time: until Ctrl-C, for SECONDS, or in CMD.\n\n"
		"  -F HZ                 samples a second on each CPU (97)\n"
		"  -p PID                only this process and its future children; repeatable\n"
		"  --by KEY              exec, pid, kstack, ustack or stack. The default is exec;\n"
		"                        ustack with -p or CMD; stack with --format folded\n",
	.view = &kt_profile_view,
	.letters = KT_SAMPLING_LETTERS "F:p:",
	.options = KT_SAMPLING_OPTIONS(
		{ "by", required_argument, NULL, OPTION_BY },
	),
	.takes_command = true,
	.option = option,
	.plan = plan,
};

int main(int argc, char **argv)
{
	return kt_sampling_main(&ktprof, argc, argv);
}
