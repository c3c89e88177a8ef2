/* SPDX-License-Identifier: GPL-2.0-only */
/* Our one ftrace_ops. */
#ifndef KT_HOOK_H
#define KT_HOOK_H

#include <linux/types.h>

/* Zeroes each of @functions that ftrace has no site for. None may be 0 already. */
int kt_hook_sift(unsigned long *functions, u32 count);

/*
 * Hooks exactly these sites, or changes nothing. A count of 0 cannot fail, and
 * then no callback is running on return.
 */
int kt_hook_set(unsigned long *sites, u32 count);

void kt_hook_exit(void);

#endif
