// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "lib/pmu/sampler.h"
#include "lib/sampling/command.h"
#include "lib/views/views.h"

#define RATE	"1000"

static int plan(struct kt_sampling *sampling)
{
	snprintf(sampling->banner, sizeof(sampling->banner), "Sampling...%s",
		 sampling->duration_ns ? "" : " Hit Ctrl-C to end.");
	sampling->banner_is_report = true;
	sampling->config.nr_samplers = 1;
	return kt_sampler_parse_rate(RATE, sampling->config.samplers);
}

static const struct kt_sampling_command cpuwalk = {
	.name = "cpuwalk",
	.help = "Usage: cpuwalk [OPTION]... [SECONDS]\n"
		"Show which CPUs each process runs on, sampling at " RATE " Hz until Ctrl-C\n"
		"or for SECONDS.\n\n",
	.view = &kt_cpuwalk_view,
	.letters = KT_SAMPLING_LETTERS,
	.options = KT_SAMPLING_OPTIONS(),
	.plan = plan,
};

int main(int argc, char **argv)
{
	return kt_sampling_main(&cpuwalk, argc, argv);
}
