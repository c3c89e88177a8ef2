/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracer's own settings, which add items to its records: globals, locks and counters. */
#ifndef KT_TRACER_ITEMS_H
#define KT_TRACER_ITEMS_H

#include "control/instance.h"

/* These three are the ->set_config(), ->get_config() and ->reset() of kt_instance_ops. */
int kt_tracer_items_set(struct kt_instance *tracer, struct kt_config *config,
			const struct cpumask *cpus);
void kt_tracer_items_get(const struct kt_instance *tracer, struct kt_config *config);
void kt_tracer_items_reset(struct kt_instance *tracer);

/* The chosen counters take hardware, so they run only while the tracer is installed. */
int kt_tracer_counters_start(struct kt_instance *tracer);
void kt_tracer_counters_stop(struct kt_instance *tracer);
void kt_tracer_counters_follow_cpus(struct kt_instance *tracer);

/* Whether @cpu has lacked a counter, or lost one, since the last clearing. */
bool kt_tracer_counters_lost(const struct kt_instance *tracer, unsigned int cpu);
void kt_tracer_counters_clear(void);

#endif
