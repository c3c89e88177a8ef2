/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the times of records true across a system suspend. Both are called without kt_lock. */
#ifndef KT_SUSPEND_H
#define KT_SUSPEND_H

void kt_suspend_init(void);
void kt_suspend_exit(void);

#endif
