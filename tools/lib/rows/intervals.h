/* SPDX-License-Identifier: GPL-2.0-only */
/* Divides each task's life into intervals, on a CPU and off it, from its switches and wake-ups. */
#ifndef KT_ROWS_INTERVALS_H
#define KT_ROWS_INTERVALS_H

#include "lib/rows/window.h"

enum kt_interval_kind {
	KT_INTERVAL_RUNNING,
	KT_INTERVAL_RUNNABLE,	/* it was preempted, or it yielded */
	KT_INTERVAL_SLEEP,	/* with the wait for a CPU after it */
	KT_INTERVAL_WOKEN,	/* that wait alone: the task is new, or new to the trace */
	KT_INTERVAL_UNKNOWN,	/* some of the task's switches are missing */
};

/* An interval starts where the task's previous one ended. Times are on CLOCK_MONOTONIC. */
struct kt_interval {
	enum kt_interval_kind kind;
	bool unfinished;		/* the trace ended first */
	bool wakeup_missing;		/* so @woken_ns is @end_ns, and the sleep holds the wait */
	u32 wakeup_cpu;
	u64 start_ns, woken_ns, end_ns;
	u64 life;			/* the same in all the intervals of one task */
	const struct kt_event *out;	/* the switch that began a sleep; or else NULL */
	const struct kt_event *wakeup;	/* the one that names the waker, or NULL */
};

static inline bool kt_interval_is_off_cpu(const struct kt_interval *interval)
{
	return interval && interval->kind != KT_INTERVAL_RUNNING &&
	       interval->kind != KT_INTERVAL_UNKNOWN;
}

static inline u64 kt_interval_ns(const struct kt_interval *interval)
{
	return interval->end_ns - interval->start_ns;
}

/* These two are for an interval off the CPU. */
static inline u64 kt_interval_sleep_ns(const struct kt_interval *interval)
{
	return interval->woken_ns - interval->start_ns;
}

static inline u64 kt_interval_wait_ns(const struct kt_interval *interval)
{
	return interval->end_ns - interval->woken_ns;
}

/* Gives a switch the times of its interval, if that was off the CPU and they are known. */
static inline void kt_row_set_off_cpu(struct kt_row *row)
{
	const struct kt_interval *interval = row->interval;

	row->has_off_cpu = kt_interval_is_off_cpu(interval) && !interval->wakeup_missing;
	row->sleep_ns = row->has_off_cpu ? kt_interval_sleep_ns(interval) : 0;
	row->wait_ns = row->has_off_cpu ? kt_interval_wait_ns(interval) : 0;
}

/* The part of @interval that lies in @window. */
struct kt_interval kt_interval_within(const struct kt_interval *interval,
				      const struct kt_window *window);

/* Whether switches were being recorded for all or part of @trace. */
static inline bool kt_trace_has_sched(const struct kt_trace *trace)
{
	return trace->config.sched || trace->config.sched_time > trace->status.start_time;
}

struct kt_intervals *kt_intervals_new(const struct kt_trace *trace);
void kt_intervals_free(struct kt_intervals *intervals);

/* Sets @row->interval. It must be fed every row from the first switch or wake-up. */
void kt_intervals_feed(struct kt_intervals *intervals, struct kt_row *row);

/*
 * After the last row, makes @row a switch that ends the next task's last interval at @time.
 * Returns false when no task is left. Unless the trace is @whole up to @time, what a task did
 * after its last record is not known, and it is counted in place of being given.
 */
bool kt_intervals_next_unfinished(struct kt_intervals *intervals, u64 time, bool whole,
				  struct kt_row *row);

struct kt_interval_losses {
	u64 forgotten;		/* tasks given up for lack of room; each may begin a new life */
	u64 unended;		/* tasks whose last interval is not known */
};

struct kt_interval_losses kt_intervals_losses(const struct kt_intervals *intervals);

#endif
