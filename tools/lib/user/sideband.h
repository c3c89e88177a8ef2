/* SPDX-License-Identifier: GPL-2.0-only */
/* Forks, execs, mappings and BPF code as they come. Only perf's own buffers tell of these. */
#ifndef KT_USER_SIDEBAND_H
#define KT_USER_SIDEBAND_H

#include <sys/types.h>

#include "lib/user/spaces.h"

struct kt_sideband;

/*
 * Fills @spaces with the existing processes, and follows their changes on the CPUs
 * that @trace has chosen. On the other CPUs it follows only @command, if that is
 * not 0, and its descendants, which takes no interrupt. If @spaces is NULL, it follows
 * only BPF code.
 */
int kt_sideband_open(struct kt_spaces *spaces, const struct kt_trace *trace, pid_t command,
		     struct kt_sideband **sideband);
void kt_sideband_close(struct kt_sideband *sideband);

/* Brings the spaces up to the time of the call. */
void kt_sideband_read(struct kt_sideband *sideband);
/*
 * For a sample at @ns that lies in no known mapping of @pid. If that may have been
 * made on a CPU that we do not follow, looks in /proc and returns true.
 */
bool kt_sideband_look_up(struct kt_sideband *sideband, u32 pid, u64 ns);
/* Moves the loads and unloads of BPF code that have been read to @trace. False if none. */
bool kt_sideband_publish(struct kt_sideband *sideband, struct kt_trace *trace);
/* Whether more BPF code was loaded than a trace can name. */
bool kt_sideband_overflowed(const struct kt_sideband *sideband);
/* How many changes the kernel had no room to report. */
u64 kt_sideband_lost(const struct kt_sideband *sideband);

#endif
