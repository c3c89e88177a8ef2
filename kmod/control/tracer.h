/* SPDX-License-Identifier: GPL-2.0-only */
/* The one instance that traces functions, and that outlives the commands which set it up. */
#ifndef KT_TRACER_H
#define KT_TRACER_H

#include "control/instance.h"

extern struct kt_instance kt_tracer;

/* These are called without kt_lock. */
int kt_tracer_init(void);
void kt_tracer_exit(void);

/* Drops what only past records needed, if the tracer has no rings to hold any. */
void kt_tracer_prune_history(void);

#endif
