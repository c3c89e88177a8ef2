/* SPDX-License-Identifier: GPL-2.0-only */
/* KT_IOC_INFO, KT_IOC_STATUS and KT_IOC_POLL. */
#ifndef KT_STATUS_H
#define KT_STATUS_H

#include "session.h"

void kt_status_info(struct kt_info *info);
int kt_status_get(struct kt_session *session, struct kt_status *status);
/* All but the CPUs. It follows no pointer, so at a crash it may go without kt_lock. */
void kt_status_fill(const struct kt_session *session, struct kt_status *status);
/* For a CPU with a ring: all but what the ring and the table hold. */
void kt_status_cpu(struct kt_session *session, unsigned int nr, struct kt_cpu_status *out);
/* Called without kt_lock. */
int kt_status_poll(struct kt_session *session, struct kt_poll *poll);

#endif
