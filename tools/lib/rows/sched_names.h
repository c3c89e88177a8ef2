/* SPDX-License-Identifier: GPL-2.0-only */
/* Words for what switches and wake-ups hold. None of the text is escaped. */
#ifndef KT_ROWS_SCHED_NAMES_H
#define KT_ROWS_SCHED_NAMES_H

#include "lib/rows/frames.h"
#include "lib/rows/intervals.h"

/* "name[tid]". */
void kt_out_task(struct kt_out *out, const char name[KT_COMM_LEN], u32 tid);
/* A task as above, "irq 24 nvme0q1", "softirq NET_RX" or "hrtimer hrtimer_wakeup". */
void kt_out_waker(struct kt_out *out, struct kt_names *names, const struct kt_event *wakeup);

static inline bool kt_woken_by_task(const struct kt_event *wakeup)
{
	return wakeup->sched.by == KT_BY_TASK || wakeup->sched.by == KT_BY_FORK;
}

/* The stack that a sleep began in. For another interval off the CPU, a frame that says which. */
void kt_interval_frames(struct kt_names *names, const struct kt_interval *interval,
			struct kt_frames *frames);
/* The innermost function of a sleep's stack that is not the scheduler's own, or unknown. */
struct kt_cell kt_interval_function(struct kt_names *names, const struct kt_interval *interval);

#endif
