/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KT_TRACE_H
#define KT_TRACE_H

#include <linux/ftrace.h>

/* The ftrace callback. */
void kt_trace_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		    struct ftrace_regs *fregs);

#endif
