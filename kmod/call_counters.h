/* SPDX-License-Identifier: GPL-2.0-only */
/* What a call with a return point counts while its task is on a CPU. */
#ifndef KT_CALL_COUNTERS_H
#define KT_CALL_COUNTERS_H

#include <ktracer.h>

struct kretprobe_instance;

/* While its task runs, each value lacks the CPU's next reading. */
struct kt_call_counts {
	u32 info;			/* as an item's */
	u8 count;			/* 0: there were no counters at its entry */
	bool running;
	u64 value[KT_MAX_COUNTERS];
};

static __always_inline u32 kt_call_counts_bytes(const struct kt_call_counts *counts)
{
	return counts->count ? sizeof(struct kt_item) + counts->count * sizeof(u64) : 0;
}

/* The trace path. @reading is the KT_ITEM_COUNTERS of the entry or the return, or NULL. */
void kt_call_counts_begin(struct kt_call_counts *counts, const struct kt_item *reading);
void kt_call_counts_end(struct kt_call_counts *counts, const struct kt_item *reading,
			struct kt_item *item);
/* Shows what our kretprobes' instances look like, before one is first used. */
void kt_call_counts_learn(struct kretprobe_instance *instance);

#ifdef CONFIG_KRETPROBES
/* Between these, task switches are followed. */
int kt_call_counts_follow(void);
void kt_call_counts_unfollow(void);
#else
static inline int kt_call_counts_follow(void) { return 0; }
static inline void kt_call_counts_unfollow(void) { }
#endif

#endif
