/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes and threads that are traced, and the rows that their lives give. No ptrace here. */
#ifndef CPUTRACK_FAMILY_H
#define CPUTRACK_FAMILY_H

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
	/* Each thread is detached when it next stops: stopping it could fail a system call. */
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
	struct tally ended;	/* of the threads that have ended */
};

struct family {
	KT_VEC(struct process *) processes;
	u32 nr_tracked;		/* those not released */
	int status;		/* our exit status */
};

extern struct family family;

struct process *process_add(pid_t pid, enum process_state state);
struct process *process_find(pid_t pid);
/* Stops counting, with no totals. */
void process_release(struct process *process);
/* The same, after printing kt_error(); our exit status becomes a failure. */
void process_fail(struct process *process);

/* @created: it is new, and not merely new to us. */
struct thread *thread_add(struct process *process, pid_t tid, bool created);
struct thread *thread_find(pid_t tid);
/* Forgets it, and its process with the last one. */
void thread_remove(struct thread *thread);

void thread_forked(const struct thread *thread, pid_t child);
void thread_exiting(struct thread *thread, enum exit_cause cause);
/* Removes it. @signal killed it, unless that is 0. */
void thread_died(struct thread *thread, int signal);
/* Ends the old program, which leaves @thread alone and the leader; then starts on the new one. */
void thread_executed(struct thread *thread);
void thread_start_program(struct thread *thread);

/* @intervals have passed since the last tick. */
void family_tick(u64 intervals);

#endif
