/* SPDX-License-Identifier: GPL-2.0-only */
/* A run in progress. */
#ifndef KTRACER_RUN_H
#define KTRACER_RUN_H

#include <sched.h>

#include "lib/base/child.h"
#include "lib/out/progress.h"
#include "lib/record/budget.h"
#include "lib/record/own_time.h"
#include "line.h"

struct run_budget {
	struct kt_budget plan;
	u64 dropped;
	u32 updates;
	/* As of the last tick, and then with older ticks counting ever less. */
	u64 last_records, last_read_ns;
	double records, read_ns;
};

/* How the run and its file stood when their rates were last measured. */
struct output_watch {
	u64 elapsed_ns;
	struct kt_spool_stats spool;
	u64 records, dropped;
	u32 warnings;
};

struct run {
	struct line *line;
	struct kt_trace now;		/* status and CPUs, as of the latest tick; no hits */
	u64 begin_ns, elapsed_ns;
	struct kt_own_time own_time;
	struct child child;
	struct kt_recorder *recorder;	/* it owns line->trace until it is closed */
	struct kt_collector *collector;	/* NULL if no sampler takes user stacks */
	bool failed;			/* if set, the reason has been printed */
	struct kt_progress progress;	/* clear it before printing anything */
	struct output_watch output_watch;
	struct run_budget budget;
	bool confined;			/* we have left @allowed_cpus for those of --cpus */
	cpu_set_t allowed_cpus[KT_MAX_CPUS / CPU_SETSIZE];
};

extern const struct action_ops run_ops;

/* budget.c */
int budget_begin(struct run *run);
int budget_tick(struct run *run);
void budget_summary(const struct run *run);

/* samples.c */
int samples_tick(struct run *run);
int samples_report(struct run *run);

/* progress.c */
int progress_tick(struct run *run);
/* Says what -o has saved, and what it could not. */
void progress_summary(struct run *run);

#endif
