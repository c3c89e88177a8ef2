/* SPDX-License-Identifier: GPL-2.0-only */
/* Instances that belong to one descriptor, and take samples beside the tracer: KT_CMD_PRIVATE. */
#ifndef KT_SAMPLING_SESSION_H
#define KT_SAMPLING_SESSION_H

#include "control/instance.h"

/* Returns an ERR_PTR on failure. */
struct kt_instance *kt_sampling_session_new(void);
/* Called without kt_lock. */
void kt_sampling_session_free(struct kt_instance *instance);

#endif
