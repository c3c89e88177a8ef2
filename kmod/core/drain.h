/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting for the trace path, as one waits for an RCU grace period. */
#ifndef KT_DRAIN_H
#define KT_DRAIN_H

#include <linux/cpumask.h>

/* Returns once each of @cpus has ended all code that it was running with preemption off. */
void kt_drain(const struct cpumask *cpus);

void kt_drain_init(void);
void kt_drain_exit(void);

#endif
