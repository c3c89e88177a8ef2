/* SPDX-License-Identifier: GPL-2.0-only */
/* The views of samples, which ktracedump shares with cpuwalk, llcstat and ktprof. */
#ifndef KT_SAMPLE_VIEWS_H
#define KT_SAMPLE_VIEWS_H

#include "lib/report/view.h"

extern const struct kt_view kt_cpuwalk_view, kt_llcstat_view, kt_profile_view;

/* What the options --tid and --profile do. */
void kt_llcstat_by_thread(void);
int kt_profile_by(const char *key);

/* KT_SAMPLER_*: the stacks that the chosen key needs. */
u32 kt_profile_stacks(void);

#endif
