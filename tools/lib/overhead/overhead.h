/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU time that tracing took from other work, by the module's counts and measurements. */
#ifndef KT_OVERHEAD_OVERHEAD_H
#define KT_OVERHEAD_OVERHEAD_H

#include "lib/out/out.h"
#include "lib/trace/trace.h"

struct kt_overhead {
	double ns;		/* on all CPUs together */
	double hook_ns, reader_ns, sample_ns;	/* its parts */
	double slowdown;	/* how many times as long work took; 0 if unknown */
	double percent;		/* of the time of the traced CPUs, while tracing was on */
	double busiest_percent;
	u32 busiest_cpu;
};

/* Returns false if the overhead is unknown. */
bool kt_overhead_of(const struct kt_trace *trace, struct kt_overhead *cost);

/*
 * These describe the overhead, its effect and parts, what it leaves out, and the budget.
 * Each adds a phrase with no newline, or nothing if there is nothing to say.
 */
void kt_overhead_describe(struct kt_out *out, const struct kt_trace *trace);
void kt_overhead_describe_parts(struct kt_out *out, const struct kt_trace *trace);
void kt_overhead_describe_omissions(struct kt_out *out, const struct kt_trace *trace);
void kt_overhead_describe_budget(struct kt_out *out, const struct kt_trace *trace);
/* When the budget dropped @point, and at what rate. Needs the trace's clock. */
void kt_overhead_describe_drop(struct kt_out *out, const struct kt_trace *trace,
			       const struct kt_point *point);

#endif
