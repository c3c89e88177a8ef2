/* SPDX-License-Identifier: GPL-2.0-only */
/* The source of function entries, and of calls to the lock functions. */
#ifndef KT_FTRACE_H
#define KT_FTRACE_H

#include <linux/ftrace.h>

/* Zeroes each of @functions that ftrace has no site for. None may be 0 already. */
int kt_ftrace_check(unsigned long *functions, u32 count);
void kt_ftrace_init(void);
void kt_ftrace_exit(void);

void kt_ftrace_callback(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			struct ftrace_regs *fregs);

#endif
