/* SPDX-License-Identifier: GPL-2.0-only */
/* A session: rings, a choice of tasks and CPUs, and what feeds them. */
#ifndef KT_SESSION_H
#define KT_SESSION_H

#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/workqueue.h>

#include "points.h"
#include "tasks.h"

/*
 * Serialises everything but the trace path. Every function in this module
 * expects it to be held, unless it says otherwise.
 */
extern struct mutex kt_lock;

/* Releases kt_lock, leaving what it covers fit to be read from a crash dump. */
void kt_unlock(void);

/* Every task is in some class, if only in one that is hidden from the other gates. */
#define KT_GATE_EVERY_TASK	U8_MAX

/*
 * A session's part on one CPU. Its trace path runs with preemption off, and
 * may follow the pointers only after finding its task's class in a gate.
 */
struct kt_cpu {
	u8 plain_gate;			/* as @gate, but 0 if records have items */
	u8 gate;			/* the task classes being recorded */
	u8 hook_gate;			/* as @gate, or KT_GATE_EVERY_TASK to track locks */
	bool online;			/* between our two hotplug callbacks */
	const u8 *classes;		/* the session's, by process id; always valid */
	struct kt_ring_head *head;	/* of @ring */
	struct kt_counts *counts;
	struct kt_session *session;

	struct kt_ring *ring;
	u64 past_hits;			/* from tables since replaced */
	u64 returns, lock_calls;	/* of selected tasks, for their cost */
	u64 missed_returns;
	u64 recursions;
	u8 muted;			/* 1 + the context level at which a sampler runs, or 0 */
	u64 missed_samples;
	u64 throttles;
	u64 failed_samplers;
};

struct kt_session {
	struct kt_cpu __percpu *cpus;
	struct hlist_node hotplug;	/* gate.c's */
	struct work_struct grow;	/* for CPUs that are plugged in later */

	/* Read by the trace path. */
	struct kt_globals *globals;	/* NULL if there are none */
	struct kt_counters *counters;	/* NULL unless some are counting */
	int on;				/* the trace path may clear it */

	bool paused;
	bool installed;
	bool allocated;
	struct cpumask used_cpus;	/* whose trace paths may be in the session */
	struct hrtimer deadline;	/* ends the recording of a timed run */
	struct kt_tasks tasks;
	struct kt_list list;

	/* Settings. */
	bool linear;
	bool locks;
	u32 ring_records;		/* 0: the default */
	struct cpumask chosen_cpus;	/* empty: all */
	u32 nr_chosen_counters;
	struct kt_perf_event chosen_counters[KT_MAX_COUNTERS];
	struct kt_samplers *samplers;	/* NULL if there are none */

	struct {
		const struct file *owner;	/* NULL: there is no run */
		u32 flags;			/* KT_RUN_* */
		struct kt_left_out process;	/* the owner's */
		struct pid_namespace *pid_ns;	/* with KT_RUN_COLLECT; read by samplers */
	} run;
	const struct file *streamer;	/* may consume; rings.c's */

	/* Since the last clearing. */
	u64 generation;
	bool was_read;			/* KT_CMD_NOTE_READ, since the last start */
	bool was_selective;		/* a run that has ended left tasks out */
	struct cpumask lost_counters;	/* see kt_counters_lost() */
	u64 start_time, stop_time;
	u64 earlier_ns;			/* spent on, before the latest start */
	u64 start_ns, stop_ns;
	struct kt_stop stop;
};

/* The session that holds the trace points and outlives commands. */
extern struct kt_session kt_main;
DECLARE_PER_CPU_ALIGNED(struct kt_cpu, kt_main_cpus);

static inline bool kt_session_chose(const struct kt_session *session, unsigned int cpu)
{
	return cpumask_empty(&session->chosen_cpus) || cpumask_test_cpu(cpu, &session->chosen_cpus);
}

static inline const struct cpumask *kt_session_cpus(const struct kt_session *session)
{
	return cpumask_empty(&session->chosen_cpus) ? cpu_possible_mask : &session->chosen_cpus;
}

/* With or without kt_lock. */
int kt_session_init(struct kt_session *session, struct kt_cpu __percpu *cpus);
/* Called without kt_lock. */
void kt_session_destroy(struct kt_session *session);

int kt_session_control(struct kt_session *session, struct file *file,
		       const struct kt_control *req);
/* @file is being closed. */
void kt_session_release(struct kt_session *session, const struct file *file);

/*
 * Stops recording on every CPU, and leaves the rest as it is. Any context,
 * without kt_lock. True for the one caller that found tracing on, whose @why,
 * if it gives one, is kept.
 */
bool kt_session_freeze(struct kt_session *session, const struct kt_stop *why);

u64 kt_session_on_ns(const struct kt_session *session);

#endif
