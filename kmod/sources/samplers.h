/* SPDX-License-Identifier: GPL-2.0-only */
/* The source of samples. A sampler has a perf event on each chosen CPU while it is attached. */
#ifndef KT_SAMPLERS_H
#define KT_SAMPLERS_H

#include "core/session.h"

struct kt_samplers;

/*
 * Makes a set from @config, trying on @cpus each sampler that @old lacks. Returns NULL
 * if @config has none, or an ERR_PTR with ->culprit set.
 */
struct kt_samplers *kt_samplers_new(struct kt_config *config, const struct kt_samplers *old,
				    const struct cpumask *cpus);
/* Stops the samplers too, if they are running in @session. */
void kt_samplers_free(struct kt_session *session, struct kt_samplers *samplers);
void kt_samplers_get(const struct kt_samplers *samplers, struct kt_config *config);

#endif
