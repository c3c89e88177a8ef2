/* SPDX-License-Identifier: GPL-2.0-only */
/* A run in progress. */
#ifndef KTRACER_RUN_H
#define KTRACER_RUN_H

#include "lib/base/child.h"
#include "lib/out/progress.h"
#include "line.h"

struct run {
	struct line *line;
	struct kt_trace now;		/* status and CPUs, as of the latest tick */
	u64 begin_ns, elapsed_ns;
	struct child child;
	struct kt_recorder *recorder;	/* while it is there, line->trace belongs to it */
	bool failed;			/* and the reason has been printed */
	struct kt_progress progress;	/* clear it before printing anything */
};

extern const struct action_ops run_ops;

/* progress.c */
int progress_tick(struct run *run);
/* Says what -o has saved, and what it could not. */
void progress_summary(struct run *run);

#endif
