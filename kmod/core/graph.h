/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which threads are inside a root of the call graph. Each has a byte under its id: 0 outside,
 * and inside one more than the number of levels that may still be recorded.
 */
#ifndef KT_GRAPH_H
#define KT_GRAPH_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include <ktracer.h>

#define KT_GRAPH_UNLIMITED	U8_MAX
#define KT_GRAPH_FILTER_SIZE	256

/* What a call that changed its thread's byte needs, to change it back. */
struct kt_graph_mark {
	u16 epoch;
	u8 outer;
	bool changed;
};

/* Once made, this stays until the module goes, as the trampoline reads it while preemptible. */
extern u8 *kt_graph_levels;
/* All the idle tasks have id 0. That byte only sends the trampoline to the general path. */
DECLARE_PER_CPU(u8, kt_graph_idle_levels);
extern u16 kt_graph_epoch;

/* Outside the graph, the trampoline passes over the hooks whose byte in here is 0. */
extern u8 kt_graph_filter[KT_GRAPH_FILTER_SIZE];
#define kt_graph_hash(hook_end)	((u8)((hook_end) >> 8))

/* Threads are followed between these two calls, and all of them begin outside. */
int kt_graph_follow(void);
void kt_graph_unfollow(void);
void kt_graph_exit(void);

/* The rest is for the trace path. @flags are those of the point that was hit. */

static __always_inline u8 *kt_graph_own_levels(void)
{
	return current->pid ? &kt_graph_levels[current->pid] : raw_cpu_ptr(&kt_graph_idle_levels);
}

static __always_inline bool kt_graph_admits(u32 flags)
{
	return flags & KT_POINTF_GRAPH || READ_ONCE(*kt_graph_own_levels()) > 1;
}

/* For an admitted call whose return is sure to be seen. */
static __always_inline struct kt_graph_mark kt_graph_enter(u32 flags)
{
	u8 *levels = kt_graph_own_levels(), outer = READ_ONCE(*levels);
	u8 inner = outer == KT_GRAPH_UNLIMITED || !outer ? outer : outer - 1;

	if (flags & KT_POINTF_GRAPH)
		inner = max_t(u8, inner, KT_POINTF_LEVELS(flags) ?: KT_GRAPH_UNLIMITED);
	WRITE_ONCE(*levels, inner);
	return (struct kt_graph_mark){ READ_ONCE(kt_graph_epoch), outer, inner != outer };
}

/* This is called whether or not the return is recorded. */
static __always_inline void kt_graph_leave(struct kt_graph_mark mark)
{
	if (mark.changed && mark.epoch == READ_ONCE(kt_graph_epoch))
		WRITE_ONCE(*kt_graph_own_levels(), mark.outer);
}

#endif
