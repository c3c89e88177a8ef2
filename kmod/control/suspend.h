/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the clock of records steady across a system suspend. Called without kt_lock. */
#ifndef KT_SUSPEND_H
#define KT_SUSPEND_H

#ifdef CONFIG_X86_64
void kt_suspend_init(void);
void kt_suspend_exit(void);
#else
/* arm64's counter is always on. */
static inline void kt_suspend_init(void) { }
static inline void kt_suspend_exit(void) { }
#endif

#endif
