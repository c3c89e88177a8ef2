/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's samplers, which have a perf event on each CPU while it is installed. */
#ifndef KT_SAMPLERS_H
#define KT_SAMPLERS_H

#include <ktracer.h>

struct kt_session;

/* Tries each on this machine. NULL if @config has none, or an ERR_PTR with ->culprit set. */
struct kt_samplers *kt_samplers_new(struct kt_session *session, struct kt_config *config);
void kt_samplers_free(struct kt_samplers *samplers);

/* Takes over @samplers, which may be NULL, and frees the old ones. */
void kt_samplers_replace(struct kt_session *session, struct kt_samplers *samplers);
void kt_samplers_get(const struct kt_session *session, struct kt_config *config);

/* Starts those that should run and do not. A CPU that cannot run one says so in its status. */
void kt_samplers_start(struct kt_session *session);
/* On return no sample is being taken. */
void kt_samplers_stop(struct kt_session *session);
/* Zeroes the counts of losses. */
void kt_samplers_clear(struct kt_session *session);

#endif
