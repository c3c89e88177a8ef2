/* SPDX-License-Identifier: GPL-2.0-only */
/* What kprobes.c shares with its trace path. */
#ifndef KT_KPROBE_HANDLERS_H
#define KT_KPROBE_HANDLERS_H

#include <linux/kprobes.h>

#include "sources/call.h"

struct kt_kprobe {
	struct kprobe kp;
	struct hlist_node link;
	unsigned long address;		/* the offset included */
	unsigned long ip;		/* for records */
	bool at_entry;
	bool armed;			/* we have tried to enable it, and watch the switch */
	bool wanted;			/* during a detach */
};

/* What a call in progress carries from its entry to its return. */
struct kt_open_call {
	unsigned long address, ip;	/* its probe's, which may be gone by then */
	u64 entry_time;
	struct kt_call_state state;
};

/*
 * A kretprobe keeps, on every CPU, room for a pointer to each of its instances. One for
 * each function would take gigabytes on a large machine, so the first of these serves them
 * all. The second is for calls in NMIs, as the kernel's pools guard only against interrupts.
 * Neither is ever enabled: a point's own kprobe calls a pre_handler to divert a return.
 */
extern struct kretprobe kt_return_pools[2];

int kt_kprobe_hit(struct kprobe *kp, struct pt_regs *regs);
int kt_kprobe_diverted(struct kretprobe_instance *instance, struct pt_regs *regs);
int kt_kprobe_returned(struct kretprobe_instance *instance, struct pt_regs *regs);

#endif
