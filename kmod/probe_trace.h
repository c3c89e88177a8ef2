/* SPDX-License-Identifier: GPL-2.0-only */
/* The handlers of every struct kt_probe. */
#ifndef KT_PROBE_TRACE_H
#define KT_PROBE_TRACE_H

#include <linux/kprobes.h>

#include "call_counters.h"

/* What a call in progress carries from its entry to its return. */
struct kt_call {
	const struct kt_probe *probe;
	u64 entry_time;
	struct kt_call_counts counts;
};

int kt_probe_hit(struct kprobe *kp, struct pt_regs *regs);
int kt_probe_diverted(struct kretprobe_instance *instance, struct pt_regs *regs);
int kt_probe_returned(struct kretprobe_instance *instance, struct pt_regs *regs);

#endif
