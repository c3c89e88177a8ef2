/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses and describes samplers. Error messages leave it to the caller to name the option. */
#ifndef KT_PMU_SAMPLER_H
#define KT_PMU_SAMPLER_H

#include "lib/out/out.h"
#include "lib/trace/trace.h"

#define KT_SAMPLER_STACKS	(KT_SAMPLER_KERNEL_STACK | KT_SAMPLER_USER_STACK)
/* The event name of a sampler that was given as a rate. */
#define KT_PROFILE_NAME		"profile"

/* These three set no flags. */
int kt_sampler_parse_rate(const char *hz, struct kt_sampler *sampler);
/* "EVENT" or "EVENT/PERIOD". */
int kt_sampler_parse(const char *text, struct kt_sampler *sampler);
/* A @period of 0 chooses one that suits the event. */
int kt_sampler_make(const char *event, u64 period, struct kt_sampler *sampler);

bool kt_sampler_is_timed(const struct kt_sampler *sampler);
/* "997 Hz" or "every 1000 page-faults", for each one. Not escaped. */
void kt_out_samplers(struct kt_out *out, const struct kt_config *config);

/* Describes the samples that the CPUs could not take, and prints nothing if there were none. */
void kt_out_sample_losses(struct kt_out *out, const struct kt_trace *trace);

#endif
