/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures how long the tracer's trace path takes. */
#ifndef KT_CALIBRATE_H
#define KT_CALIBRATE_H

#include "sources/source.h"

enum kt_cost_kind {
	KT_COST_HIT,
	KT_COST_RETURN,		/* by a kretprobe, on top of the hit */
	KT_COST_WRAP,		/* a wrapped return, likewise */
	KT_COST_JUMP,		/* a whole hit of a kprobe that is a jump */
	KT_COST_TRAP,		/* and of one that is a breakpoint */
	KT_COST_EVENT,		/* and of a tracepoint */
	KT_COST_LOCK,		/* a lock or an unlock */
	KT_COST_GENERAL_LOCK,	/* the same, on the general path */
	/* The rest are for a task that is not selected; see struct kt_cpu_stats. */
	KT_COST_PASS,
	KT_COST_DETOUR,
	KT_COST_LOCK_DETOUR,
	KT_COST_RETURN_PASS,
	KT_COST_JUMP_PASS,
	KT_COST_TRAP_PASS,
	KT_NR_COST_KINDS
};

/* Points on functions of our own, one for each of the kinds before the lock. */
extern struct kt_site kt_calibration_sites[KT_COST_LOCK];

int kt_calibrate_init(void);
void kt_calibrate_exit(void);

/* Gives @plan those of our own points that its points and settings call for. */
void kt_calibrate_add_sites(struct kt_plan *plan);

/* Returns picoseconds, or 0 if @plan has no such cost or no CPU is recording. */
u32 kt_calibrate(const struct kt_plan *plan, enum kt_cost_kind kind);

#endif
