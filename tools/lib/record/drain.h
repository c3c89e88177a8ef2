/* SPDX-License-Identifier: GPL-2.0-only */
/* Emptying the rings of a KT_RUN_STREAM run into a sink, on threads of its own. */
#ifndef KT_RECORD_DRAIN_H
#define KT_RECORD_DRAIN_H

#include "lib/live/device.h"
#include "lib/record/collector.h"
#include "lib/trace/batch.h"

/* Where the records go. Embed it. Any error, set with kt_fail(), stops the draining. */
struct kt_sink {
	/*
	 * Each reader thread has a channel, and CPUs, of its own; different
	 * threads call at once. add() takes over the batch, and must free it.
	 * Records go back to their ring as saved once flush() has succeeded.
	 */
	void *(*open)(struct kt_sink *sink);
	int (*add)(void *channel, struct kt_batch *batch);
	int (*flush)(void *channel);
	void (*close)(void *channel);

	/*
	 * These two never run at once. metadata() is called before add() gets a
	 * record that needs what is new in @trace; @trace may change after it returns.
	 * watermark() promises that no record earlier than @time is still to come.
	 */
	int (*metadata)(struct kt_sink *sink, const struct kt_trace *trace);
	int (*watermark)(struct kt_sink *sink, u64 time);

	/* Called now and then, from another thread. @totals has no history. May be NULL. */
	int (*checkpoint)(struct kt_sink *sink, const struct kt_trace *totals);

	/* Unwinds the user stacks before add() gets them. May be NULL. */
	struct kt_collector *collector;
};

struct kt_drain;

/* After KT_CMD_BEGIN_RUN. @trace is the drain's until it has finished. */
struct kt_drain *kt_drain_start(struct kt_device *dev, struct kt_trace *trace,
				struct kt_sink *sink);
/* 0, or the error that has stopped it. */
int kt_drain_check(struct kt_drain *drain);
/* After tracing has halted: drains the rest, leaves the totals in the trace and frees @drain. */
int kt_drain_finish(struct kt_drain *drain);

#endif
