/* SPDX-License-Identifier: GPL-2.0-only */
/* Emptying the rings of a KT_RUN_STREAM run into a trace file, on threads of its own. */
#ifndef KT_RECORD_DRAIN_H
#define KT_RECORD_DRAIN_H

#include "lib/file/file.h"
#include "lib/live/device.h"
#include "lib/record/collector.h"
#include "lib/record/spool.h"

struct kt_drain;

struct kt_drain_stats {
	struct kt_spool_stats spool;
	/* CPU time spent on records: at the workload's expense, and on CPUs that it left idle. */
	u64 urgent_ns, spare_ns;
	u64 read_ns;		/* the part of the first that went on the rings */
	u64 poll_ns;		/* what the readers spent on looking for records */
};

/* Writes what is new in @trace, after reading the types of any new modules into it. */
int kt_drain_write_metadata(struct kt_writer *writer, struct kt_trace *trace);

/*
 * Call this after KT_CMD_BEGIN_RUN. @trace is the drain's until it has finished. @collector,
 * which may be NULL, unwinds the user stacks before they are written.
 */
struct kt_drain *kt_drain_start(struct kt_device *dev, struct kt_trace *trace,
				struct kt_writer *writer, struct kt_spool *spool,
				struct kt_collector *collector);
/* 0, or the error that has stopped it. */
int kt_drain_check(struct kt_drain *drain);
/* Tells it what a hit costs now, which is how fast a ring can fill. */
void kt_drain_pace(struct kt_drain *drain, const struct kt_status *status);
struct kt_drain_stats kt_drain_stats(struct kt_drain *drain);
/* After tracing has halted: drains the rest, leaves the totals in the trace and frees @drain. */
int kt_drain_finish(struct kt_drain *drain);

#endif
