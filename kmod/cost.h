/* SPDX-License-Identifier: GPL-2.0-only */
/* What tracing costs. Only the main session has points, so for any other these do nothing. */
#ifndef KT_COST_H
#define KT_COST_H

#include "session.h"

/* Measures the prices that hold from now on, if any CPU is recording. */
void kt_cost_measure(struct kt_session *session);
/* The same, for those that are not known with the present settings. */
void kt_cost_catch_up(struct kt_session *session);
void kt_cost_clear(struct kt_session *session);

int kt_cost_note_budget(struct kt_session *session, const struct file *file, u64 ppm);
/* KT_GET_CPU_HITS. */
int kt_cost_get_hits(const struct kt_session *session, struct kt_points *req);

/* These two fill in their own fields. Any context. */
void kt_cost_status(const struct kt_session *session, struct kt_status *status);
void kt_cost_cpu_status(const struct kt_session *session, struct kt_cpu_status *status);

#endif
