/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU time of a run's own process, and how much of it was taken from other work. */
#ifndef KT_RECORD_OWN_TIME_H
#define KT_RECORD_OWN_TIME_H

#include "lib/record/recorder.h"

/* The process's CPU time at two moments. */
struct kt_own_time {
	u64 begun_ns;		/* tracing came on */
	u64 ready_ns;		/* the work was let go */
};

u64 kt_process_cpu_ns(void);

/*
 * Tells the module, whose status gives it to every reader of the trace. @now has the
 * latest status and CPUs, and @recorder may be NULL.
 */
int kt_own_time_note(const struct kt_own_time *own, struct kt_device *dev,
		     struct kt_recorder *recorder, const struct kt_trace *now);

#endif
