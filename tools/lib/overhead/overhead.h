/* SPDX-License-Identifier: GPL-2.0-only */
/* What tracing cost: each CPU's hits, at the prices that the module measured. */
#ifndef KT_OVERHEAD_OVERHEAD_H
#define KT_OVERHEAD_OVERHEAD_H

#include "lib/out/out.h"
#include "lib/trace/trace.h"

struct kt_cost {
	double ns;		/* on all CPUs together */
	double percent;		/* of the time of the traced CPUs, while tracing was on */
	double busiest_percent;
	u32 busiest_cpu;
};

/* False if it is unknown, and likewise for the whole. */
bool kt_cost_of_cpu(const struct kt_trace *trace, const struct kt_cpu_status *cpu, double *ns);
bool kt_cost_of(const struct kt_trace *trace, struct kt_cost *cost);

/*
 * Each adds a phrase, without a new line, or nothing if there is nothing to say:
 * the cost; what that figure leaves out; the budget and what it dropped.
 */
void kt_cost_describe(struct kt_out *out, const struct kt_trace *trace);
void kt_cost_describe_omissions(struct kt_out *out, const struct kt_trace *trace);
void kt_cost_describe_budget(struct kt_out *out, const struct kt_trace *trace);
/* When the budget dropped @point, and at what rate. Needs the trace's clock. */
void kt_cost_describe_drop(struct kt_out *out, const struct kt_trace *trace,
			   const struct kt_point *point);

#endif
