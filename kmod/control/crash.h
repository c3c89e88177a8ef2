/* SPDX-License-Identifier: GPL-2.0-only */
/* Leaves the trace where a crash dump's reader will find it, and as the crash found it. */
#ifndef KT_CRASH_H
#define KT_CRASH_H

struct kt_instance;

/* These two are called without kt_lock. */
int kt_crash_init(struct kt_instance *instance);
void kt_crash_exit(void);

/* Between these, an oops or a panic freezes the rings. */
int kt_crash_watch(void);
void kt_crash_unwatch(void);

/* Brings the notes for the reader up to date, after the tracer may have changed. */
void kt_crash_refresh(void);

#endif
