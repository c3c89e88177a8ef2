/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_VIEWS_VIEWS_H
#define KT_VIEWS_VIEWS_H

#include "lib/views/view.h"

/* Every view. The table ends with NULL. */
extern const struct kt_view * const kt_views[];

extern const struct kt_view kt_records_view;
extern const struct kt_view kt_top_view;
extern const struct kt_view kt_locks_view;
extern const struct kt_view kt_tree_view;
extern const struct kt_view kt_latency_view;
extern const struct kt_view kt_errors_view;
extern const struct kt_view kt_sleeps_view, kt_task_states_view;
extern const struct kt_view kt_diff_view;
extern const struct kt_view kt_perfetto_view;
extern const struct kt_view kt_folded_view;
extern const struct kt_view kt_html_view;
extern const struct kt_view kt_cpuwalk_view, kt_llcstat_view, kt_profile_view;

/* What the options --tid and --profile do. */
extern bool kt_llcstat_by_thread;
int kt_profile_by(const char *key);

/* KT_SAMPLER_*: the stacks that the chosen key needs. */
u32 kt_profile_stacks(void);

/* Prints the function list, for -F. */
void points_print(struct kt_report *report);

#endif
