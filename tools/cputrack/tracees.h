/* SPDX-License-Identifier: GPL-2.0-only */
/* The traced processes and threads, and the rows printed as they start, execute and end. */
#ifndef CPUTRACK_TRACEES_H
#define CPUTRACK_TRACEES_H

#include "arch.h"
#include "rows.h"

struct thread {
	struct process *process;
	pid_t tid;
	u32 lwp;
	struct counters counters;	/* closed once it starts to exit */
};

enum process_state {
	PROCESS_LAUNCHING,	/* our child, before it executes the command */
	PROCESS_COUNTING,
	/* Each thread is detached at its next stop, as forcing one could fail a system call. */
	PROCESS_RELEASED,
};

struct process {
	pid_t pid;
	enum process_state state;
	bool first;		/* the one that the command line names */
	bool stopped;		/* by job control */
	KT_VEC(struct thread *) threads;
	u32 nr_lwps;
	u32 exit_lwp;		/* the thread that ended it, as far as is known */
	bool exit_called;
	u64 ticks;
	struct totals ended;	/* of the threads that have ended */
};

struct tracees {
	KT_VEC(struct process *) processes;
	u32 nr_tracked;		/* those not released */
	int status;		/* our exit status */
};

extern struct tracees tracees;

struct process *process_add(pid_t pid, enum process_state state);
struct process *process_find(pid_t pid);
/* Stops counting, and prints no totals. */
void process_release(struct process *process);
/* Does the same after printing kt_error(), and makes our exit status a failure. */
void process_fail(struct process *process);

/* @created is set for a thread that has just been created, and clear for one that we attach to. */
struct thread *thread_add(struct process *process, pid_t tid, bool created);
struct thread *thread_find(pid_t tid);
/* Frees @thread, and its process too if this was the last thread. */
void thread_remove(struct thread *thread);

void thread_forked(const struct thread *thread, pid_t child);
void thread_exiting(struct thread *thread, enum exit_cause cause);
/* Reports the death of @thread and removes it. @signal is the one that killed it, or 0. */
void thread_died(struct thread *thread, int signal);
/*
 * After an exec, the first of these reports the old program and makes @thread the
 * leader and only thread. The second starts counting the new program.
 */
void thread_executed(struct thread *thread);
void thread_start_program(struct thread *thread);

/* @intervals have passed since the last tick. */
void tracees_tick(u64 intervals);

#endif
