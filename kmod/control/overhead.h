/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up what tracing has cost each CPU, from its counts and the calibrated costs. */
#ifndef KT_OVERHEAD_H
#define KT_OVERHEAD_H

#include "control/instance.h"

/* Measures the costs that hold from now on, if any CPU is recording. */
void kt_overhead_calibrate(struct kt_instance *tracer);
/* The same, for only those that have not been measured with the present settings. */
void kt_overhead_calibrate_new(struct kt_instance *tracer);
/* The same for kprobes that have turned into jumps, which they do some time after a start. */
void kt_overhead_calibrate_late(struct kt_instance *tracer);
void kt_overhead_clear(const struct kt_session *session);
int kt_overhead_note_budget(u64 ppm);

/* These two fill in their own fields, and may be called in any context. */
void kt_overhead_status(struct kt_status *status);
void kt_overhead_cpu_status(struct kt_cpu_status *status);

#endif
