/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices when debug/kprobes/enabled is 0. Probes can still be registered then,
 * but they never fire, and nothing counts what they miss.
 */
#ifndef KT_KPROBE_SWITCH_H
#define KT_KPROBE_SWITCH_H

#include <linux/types.h>

/* Each user of kprobes watches the switch. Fails with ESHUTDOWN if it is off. */
int kt_kprobe_switch_watch(void);
void kt_kprobe_switch_unwatch(void);

/* These two may be called in any context. */
bool kt_kprobes_are_off(void);
/* Whether they have been off, while watched, since the last clearing. */
bool kt_kprobes_were_off(void);
void kt_kprobe_switch_clear(void);

#endif
