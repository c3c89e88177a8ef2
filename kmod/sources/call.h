/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The general trace path for calls and returns, which the trampoline, the ftrace callback
 * and the kprobes share. It runs in any context, with preemption off.
 */
#ifndef KT_CALL_H
#define KT_CALL_H

#include "core/count_table.h"
#include "core/graph.h"
#include "core/trigger.h"
#include "items/call_counters.h"
#include "items/held_values.h"
#include "items/lock_calls.h"
#include "items/record.h"
#include "sources/source.h"

/* What a probe has made of a call. */
enum kt_call_fate {
	KT_CALL_UNPROBED,
	KT_CALL_REJECTED,
	KT_CALL_RECORDED,
	KT_CALL_DEFERRED,	/* its return decides, and would be its only record */
};

#define KT_PROBE_TAG_BITS	6

struct kt_call_probing {
	u32 fate : 2;
	u32 place : KT_HELD_VALUES_BITS;
	/* The low bits of the probe's id, as the point may have another by the return. */
	u32 tag : KT_PROBE_TAG_BITS;
	/* These two are from kt_probe_decide_early(). With no test left, the call is accepted. */
	u32 next_test : 4;
	u32 passed : 8;
};

/* What a call may carry from its entry to its return, besides its time. */
struct kt_call_state {
	struct kt_call_counts counts;
	struct kt_graph_mark graph;
	struct kt_call_probing probing;
};

/* Returns NULL unless this CPU records the current task. */
static __always_inline struct kt_counts *kt_admitted_counts(struct kt_cpu *cpu)
{
	if (!kt_gate_admits(cpu))
		return NULL;
	/* The gate, then what it guards. */
	barrier();
	return READ_ONCE(cpu->counts);
}

/* The slot of the listed point that the hook at @ip serves, or NULL. */
static __always_inline const struct kt_slot *kt_find_hook(const struct kt_counts *counts,
							  unsigned long ip)
{
	const struct kt_slot *slot = kt_index_first(&counts->index, ip);

	for (; slot->ip != KT_SLOT_FREE; slot++)
		if ((slot->ip | ~kt_general_key(kt_probe_key(~0UL))) == ip ||
		    slot->ip == kt_wrap_key(ip))
			return slot;
	return NULL;
}

/* Counts a pass through @slot's point if it is a hit, and returns whether it was. */
static __always_inline bool kt_count_hit(struct kt_counts *counts, const struct kt_slot *slot)
{
	if (!slot || (counts->graph && !kt_graph_admits(slot->flags)))
		return false;
	kt_local_inc(&counts->hits[slot->index]);
	return true;
}

/* For a hook that was no hit. A tracked lock function counts its own calls. */
static __always_inline void kt_count_detour(struct kt_cpu *cpu, unsigned long ip)
{
	if (!kt_gate_sees_every_task(cpu) || !kt_lock_call_type(ip))
		kt_local_inc(&cpu->stats.detours);
}

static __always_inline void kt_record_set_args(struct kt_record *rec, const unsigned long *arg)
{
	rec->arg[0] = arg[0];
	rec->arg[1] = arg[1];
	rec->arg[2] = arg[2];
	rec->arg[3] = arg[3];
	rec->arg[4] = arg[4];
	rec->arg[5] = arg[5];
}

/* A hit that has been counted. */
struct kt_entry {
	struct kt_place place;
	const unsigned long *arg;	/* NULL at an offset in a function */
	const struct kt_probe *probe;	/* or NULL */
	u32 point_flags;
	bool in_graph;
	bool wrapped;
	struct kt_call_state *state;	/* to be filled in, if the return is going to be seen */
};

struct kt_return {
	struct kt_place place;
	u64 value, entry_time;
	bool wrapped;
	const struct kt_call_state *state;	/* or NULL */
};

/* Returns the time of the entry. */
u64 kt_call_entered(struct kt_cpu *cpu, const struct kt_entry *entry);
/* For a return that this CPU admits. @slot is its point's, in @counts. */
void kt_call_returned(struct kt_cpu *cpu, const struct kt_counts *counts,
		      const struct kt_slot *slot, const struct kt_return *ret);

/* Takes the place of kt_call_returned(), for a return that is not to be recorded. */
static __always_inline void kt_call_forget(const struct kt_call_state *state, u64 entry_time)
{
	if (unlikely(state->probing.fate > KT_CALL_REJECTED))
		kt_held_values_take(state->probing.place, entry_time, NULL);
}

#endif
