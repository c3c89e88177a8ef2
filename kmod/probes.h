/* SPDX-License-Identifier: GPL-2.0-only */
/* The kprobes behind offset points, functions without an ftrace hook, and returns. */
#ifndef KT_PROBES_H
#define KT_PROBES_H

#include <linux/kprobes.h>

#include "points.h"

/*
 * Lasts while its point is listed and needs this kind of probe, and is
 * registered while the list is installed. Its address is its key in the table.
 */
struct kt_probe {
	struct kretprobe rp;		/* without @returns, only ->kp is used */
	kprobe_pre_handler_t divert;	/* the kernel's, which hooks one call's return */
	unsigned long address;		/* the offset included */
	unsigned long ip;		/* for records */
	u64 slow_cycles;		/* for KT_POINTF_STOP_SLOW */
	bool at_entry;
	bool returns;

	bool registered;
	bool watching;			/* the kprobes' switch */
	bool in_use;
	struct list_head link;
};

static inline bool kt_point_is_probe(const struct kt_point *point)
{
	return point->offset || point->flags & (KT_POINTF_RETURNS | KT_POINTF_KPROBE);
}

#ifdef CONFIG_KRETPROBES

/* Sets the state of each listed one of @sites that kprobes would refuse. Sweep afterwards. */
int kt_probes_try(struct kt_site *sites, u32 count);

/* These give @list the probes that it lacks, and register them. Sweep if either fails. */
int kt_probes_supply(struct kt_list *list);
int kt_probes_arm(const struct kt_list *list);

/* Brings the probes' thresholds into line with @list. */
void kt_probes_tune(const struct kt_list *list);

/*
 * Frees the probes that @list does not use, and unless @armed unregisters the
 * rest. Cannot fail, and on return none of their handlers is running.
 */
void kt_probes_sweep(const struct kt_list *list, bool armed);

/* For kt_status.missed_probes. */
u64 kt_probes_missed(void);
void kt_probes_clear(void);

#else

static inline int kt_probes_try(struct kt_site *sites, u32 count)
{
	for (; count--; sites++)
		if (kt_site_listed(sites) && kt_point_is_probe(&sites->point))
			sites->point.state = KT_POINT_NO_KPROBES;
	return 0;
}

static inline int kt_probes_supply(struct kt_list *list) { return 0; }
static inline int kt_probes_arm(const struct kt_list *list) { return 0; }
static inline void kt_probes_tune(const struct kt_list *list) { }
static inline void kt_probes_sweep(const struct kt_list *list, bool armed) { }
static inline u64 kt_probes_missed(void) { return 0; }
static inline void kt_probes_clear(void) { }

#endif

#endif
