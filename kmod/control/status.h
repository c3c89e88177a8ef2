/* SPDX-License-Identifier: GPL-2.0-only */
/* KT_IOC_INFO, KT_IOC_STATUS and KT_IOC_POLL. */
#ifndef KT_STATUS_H
#define KT_STATUS_H

#include "control/instance.h"

int kt_status_info(struct kt_info *info);
int kt_status_get(struct kt_instance *instance, struct kt_status *status);
/* Called without kt_lock. */
int kt_status_poll(const struct kt_session *session, struct kt_poll *poll);

/* The parts of kt_status_get(), for a crash dump's notes. */

/* These two follow no pointer that kt_lock covers, so a crash may call them without it. */
void kt_status_fill(const struct kt_instance *instance, struct kt_status *status);
void kt_status_cpu_losses(const struct kt_cpu *cpu, struct kt_cpu_status *out);
void kt_status_missed(const struct kt_plan *plan, struct kt_status *status);
/* Fills in all that the CPU's ring and count table do not hold. The CPU has a ring. */
void kt_status_cpu(const struct kt_instance *instance, unsigned int nr, struct kt_cpu_status *out);

#endif
