/* SPDX-License-Identifier: GPL-2.0-only */
/* Forks, execs and mappings as they happen. Only perf's own buffers tell of mappings. */
#ifndef KT_USER_SIDEBAND_H
#define KT_USER_SIDEBAND_H

#include "lib/user/spaces.h"

struct kt_sideband;

/* Fills @spaces with the processes that there are, and follows them from now on. */
int kt_sideband_open(struct kt_spaces *spaces, u32 nr_cpus, struct kt_sideband **sideband);
void kt_sideband_close(struct kt_sideband *sideband);

/* Brings the spaces up to the time of the call. */
void kt_sideband_read(struct kt_sideband *sideband);
/* How many changes the kernel had no room to report. */
u64 kt_sideband_lost(const struct kt_sideband *sideband);

#endif
