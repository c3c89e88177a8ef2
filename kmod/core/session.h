/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session is a ring for each chosen CPU, a selection of tasks, and the gates through
 * which the trace path reaches both. It knows nothing of what feeds it.
 *
 * Here and in every other layer, a function may sleep and expects its caller to hold
 * the control layer's kt_lock, unless its comment says otherwise.
 */
#ifndef KT_SESSION_H
#define KT_SESSION_H

#include <linux/cpumask.h>
#include <linux/percpu.h>
#include <linux/workqueue.h>

#include "core/tasks.h"

/* How far a count that never stops has risen while the session was on. */
struct kt_meter {
	u64 earlier;			/* before the latest start */
	u64 start, stop;
};

/* What a CPU has counted since the session was last cleared. */
struct kt_cpu_stats {
	u64 past_hits;			/* from count tables that have since been replaced */
	/* These are for working out the overhead. */
	struct_group(costly,
		u64 returns, wrapped_returns, lock_calls, general_lock_calls;
		u64 jumps, traps;	/* hits of kprobes without returns, by how they work */
		u64 events;		/* hits of tracepoints without probes */
		u64 value_cycles;	/* in probes, going by a sample of their uses */
		/* Points that were met and not hit. A detour takes the general path to find out. */
		u64 detours, lock_detours, return_passes, jump_passes, trap_passes;
		u64 trylock_cycles, sample_cycles, sample_interrupt_ns;
		u64 event_cycles;	/* in recording switches, wake-ups and contention */
	);
	struct kt_meter passes, busy_ns;
	u64 missed_returns;
	u64 recursions;
	u64 missed_samples;
	u64 throttles;
};

/*
 * A session's part on one CPU. The trace path runs with preemption off, and may
 * follow these pointers only after it has found its task's class in a gate.
 */
struct kt_cpu {
	u8 gate;			/* the task classes that are being recorded */
	/* At most one of these three is as @gate. It chooses among the quicker paths. */
	u8 plain_gate;
	u8 graph_gate;			/* there are roots */
	u8 lock_gate;			/* locks are tracked, and records have no values */
	u8 hook_gate;			/* as @gate, or KT_GATE_EVERY_TASK */
	u8 muted;			/* 1 + the context level whose calls are our own, or 0 */
	bool online;			/* between our two hotplug callbacks */
	/*
	 * These three keep the plain path from doing what it must not. It may have passed
	 * a gate long ago, while it could be preempted, so they are always valid.
	 */
	u16 plain_room;			/* a record must start below this offset in its block */
	struct kt_counts *plain_counts;	/* as @counts, or a table with no points */
	u64 plain_since;		/* a return's entry must be no older than this */
	/* Two for each hook that a gate turned away, or three if that took longer. Not exact. */
	u64 half_passes;
	const u8 *classes;		/* the session's, by process id; always valid */
	struct kt_ring_head *head;	/* of @ring */
	struct kt_counts *counts;
	const struct kt_items *items;
	struct kt_session *session;
	struct kt_ring *ring;
	struct kt_cpu_stats stats;
	u64 failed_samplers;
};

struct kt_session {
	struct kt_cpu __percpu *cpus;
	struct kt_tasks tasks;
	struct cpumask chosen_cpus;
	/* The CPUs whose trace path may be in the session. No other is ever disturbed. */
	struct cpumask used_cpus;
	/* Links this session into the CPU hotplug callbacks, which queue @cpu_added. */
	struct hlist_node hotplug;
	struct work_struct cpu_added;

	/* These decide the gates. The trace path may clear @on. */
	int on;
	bool paused;
	bool has_values;		/* records have globals or counters */
	/* If set, hooks fire for every task. A CPU calls this when they begin to. */
	void (*on_every_task)(void);

	bool allocated;
	bool linear;
	bool sched, contention;		/* whether to record those, as in kt_config */
	u32 ring_records;		/* 0 for the default */
	u64 max_ring_bytes;
	const struct file *streamer;	/* the descriptor that may consume records, or NULL */
	/* The namespace of a reader that unwinds user stacks, or NULL. Samplers read it. */
	struct pid_namespace *collector_ns;

	/* The rest starts afresh when the session is cleared. */
	u64 generation;
	u64 start_time, stop_time;
	u64 earlier_ns;			/* spent on, before the latest start */
	u64 start_ns, stop_ns;
	struct kt_stop stop;
	u64 reader_ns, spare_ns;	/* as in kt_status */
};

static inline bool kt_session_chose(const struct kt_session *session, unsigned int cpu)
{
	return cpumask_test_cpu(cpu, &session->chosen_cpus);
}

/* Neither of these needs kt_lock. The caller has set ->cpus and ->cpu_added. */
int kt_session_init(struct kt_session *session, const struct kt_items *items);
void kt_session_destroy(struct kt_session *session);

/* Marks a halted session as on. It records once its gates are updated. */
void kt_session_start(struct kt_session *session);

/*
 * Stops recording on every CPU, and leaves the rest as it is. It may be called in any
 * context, without kt_lock. It returns true to the one caller that found the session
 * on, and keeps that caller's @why unless it is NULL.
 */
bool kt_session_freeze(struct kt_session *session, const struct kt_stop *why);

/* Empties the rings and zeroes the statistics. The gates must be shut and drained. */
void kt_session_clear(struct kt_session *session);

/* These three tell of the time that the session has been on, in any context. */
u64 kt_session_on_ns(const struct kt_session *session);
u64 kt_session_busy_ns(const struct kt_session *session, unsigned int cpu);
u64 kt_session_passes(const struct kt_session *session, unsigned int cpu);

#endif
