/* SPDX-License-Identifier: GPL-2.0-only */
/* Points on the kernel's tracepoints. */
#ifndef KT_EVENTS_H
#define KT_EVENTS_H

#include <linux/tracepoint.h>

#include "sources/source.h"

/* These two do not need kt_lock. */
int kt_events_init(void);
void kt_events_exit(void);

/* Sets the state of each of @sites that asks for a tracepoint and cannot have it. */
void kt_events_check(struct kt_site *sites, u32 count);

/* event_handler.c. Each @ip is that of a site. */

bool kt_event_can_connect(struct tracepoint *tracepoint);
int kt_event_connect(struct tracepoint *tracepoint, unsigned long ip);
void kt_event_disconnect(struct tracepoint *tracepoint, unsigned long ip);

/* What a tracepoint calls, whatever its real arguments are. */
void kt_event_hit(unsigned long ip, unsigned long arg0, unsigned long arg1, unsigned long arg2,
		  unsigned long arg3, unsigned long arg4, unsigned long arg5);

#endif
