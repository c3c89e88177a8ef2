// SPDX-License-Identifier: GPL-2.0-only
#include "tracees.h"

#include <stdio.h>

#include "procfs.h"

struct tracees tracees;

/* Takes @item out of a vector of pointers, and keeps the order of the rest. */
#define remove_pointer(vec, item) do {							\
	size_t kept_ = 0;								\
											\
	kt_vec_each(each_, vec)								\
		if (*each_ != (item))							\
			(vec)->at[kept_++] = *each_;					\
	(vec)->n = kept_;								\
} while (0)

static u32 shown_lwp(const struct thread *thread)
{
	return options.show_tid ? (u32)thread->tid : thread->lwp;
}

static struct row row_of(const struct thread *thread, const char *event)
{
	return (struct row){ thread->process->pid, shown_lwp(thread), event };
}

struct process *process_add(pid_t pid, enum process_state state)
{
	struct process *process = kt_zalloc(1, sizeof(*process));

	process->pid = pid;
	process->state = state;
	totals_init(&process->ended);
	*kt_vec_push(&tracees.processes) = process;
	tracees.nr_tracked += state != PROCESS_RELEASED;
	return process;
}

static void process_remove(struct process *process)
{
	process_release(process);
	remove_pointer(&tracees.processes, process);
	totals_free(&process->ended);
	free(process->threads.at);
	free(process);
}

struct process *process_find(pid_t pid)
{
	kt_vec_each(process, &tracees.processes)
		if ((*process)->pid == pid)
			return *process;
	return NULL;
}

void process_release(struct process *process)
{
	tracees.nr_tracked -= process->state != PROCESS_RELEASED;
	process->state = PROCESS_RELEASED;
	kt_vec_each(thread, &process->threads)
		if ((*thread)->counters.fds)
			counters_close(&(*thread)->counters);
}

void process_fail(struct process *process)
{
	kt_warn("%d: %s", process->pid, kt_error());
	tracees.status = STATUS_FAILED;
	process_release(process);
}

static bool start_counting(struct thread *thread)
{
	struct counters *counters = &thread->counters;
	int err;

	if (thread->process->state != PROCESS_COUNTING)
		return false;
	debug("%d: lwp %u is thread %d", thread->process->pid, thread->lwp, thread->tid);
	err = counters_open(counters, thread->tid);
	if (err && err != -ESRCH)
		process_fail(thread->process);
	if (!err && options.verbose)
		row_counts(row_of(thread, "init_lwp"), counters->set, counters->total.slots);
	return !err;
}

static bool stop_counting(struct thread *thread)
{
	if (!thread->counters.fds)
		return false;
	if (counters_close(&thread->counters)) {
		process_fail(thread->process);
		return false;
	}
	if (options.verbose)
		row_totals(row_of(thread, "fini_lwp"), &thread->counters.total);
	return true;
}

struct thread *thread_add(struct process *process, pid_t tid, bool created)
{
	struct thread *thread = kt_zalloc(1, sizeof(*thread));

	thread->process = process;
	thread->tid = tid;
	thread->lwp = ++process->nr_lwps;
	counters_init(&thread->counters);
	*kt_vec_push(&process->threads) = thread;
	if (start_counting(thread) && created)
		row_totals(row_of(thread, "lwp_create"), &thread->counters.total);
	return thread;
}

void thread_remove(struct thread *thread)
{
	struct process *process = thread->process;

	remove_pointer(&process->threads, thread);
	counters_free(&thread->counters);
	free(thread);
	if (!process->threads.n)
		process_remove(process);
}

struct thread *thread_find(pid_t tid)
{
	kt_vec_each(process, &tracees.processes)
		kt_vec_each(thread, &(*process)->threads)
			if ((*thread)->tid == tid)
				return *thread;
	return NULL;
}

void thread_forked(const struct thread *thread, pid_t child)
{
	char comment[16];

	snprintf(comment, sizeof(comment), "%d", child);
	if (thread->process->state == PROCESS_COUNTING)
		row_comment(row_of(thread, "fork"), comment);
}

void thread_exiting(struct thread *thread, enum exit_cause cause)
{
	struct process *process = thread->process;

	if (!stop_counting(thread))
		return;
	totals_add(&process->ended, &thread->counters.total);
	if (cause == EXIT_THREAD)
		row_totals(row_of(thread, "lwp_exit"), &thread->counters.total);
	if (!process->exit_called)
		process->exit_lwp = shown_lwp(thread);
	process->exit_called |= cause == EXIT_PROCESS;
}

static void process_ended(struct process *process, int signal)
{
	if (process->state == PROCESS_RELEASED)
		return;
	if (signal)
		kt_warn("%d: process terminated by signal %d (%s)", process->pid, signal,
			strsignal(signal));
	else if (process->state == PROCESS_COUNTING)
		row_totals((struct row){ process->pid, process->exit_lwp, "exit" },
			   &process->ended);
	/* A child that could not run the command has said why. */
	if (process->first && (signal || process->state == PROCESS_LAUNCHING))
		tracees.status = STATUS_FAILED;
}

void thread_died(struct thread *thread, int signal)
{
	/* A killed thread does not always stop on its way out. */
	thread_exiting(thread, EXIT_KILLED);
	if (thread->process->threads.n == 1)
		process_ended(thread->process, signal);
	thread_remove(thread);
}

static void report_old_program(struct thread *thread)
{
	struct totals sum;

	totals_init(&sum);
	totals_add(&sum, &thread->process->ended);
	totals_add(&sum, &thread->counters.total);
	row_totals(row_of(thread, "exec"), &sum);
	totals_free(&sum);
}

void thread_executed(struct thread *thread)
{
	struct process *process = thread->process;
	char *command;
	bool counted;

	/*
	 * When another thread executes a program, the kernel reports no death for
	 * the old leader.
	 */
	while (process->threads.n > 1)
		thread_died(process->threads.at[process->threads.at[0] == thread], 0);
	counted = stop_counting(thread);
	if (counted)
		report_old_program(thread);

	thread->tid = process->pid;
	thread->lwp = 1;
	process->nr_lwps = 1;
	process->exit_called = false;
	if (counted) {
		command = procfs_command_line(process->pid);
		row_comment(row_of(thread, "exec"), command);
		free(command);
	}
}

/* This opens new descriptors, since the kernel ends the old events at a privileged exec. */
void thread_start_program(struct thread *thread)
{
	thread->process->state = PROCESS_COUNTING;
	start_counting(thread);
}

static void process_tick(struct process *process, u64 intervals, struct kt_counter_reading *delta)
{
	kt_vec_each(thread, &process->threads) {
		struct counters *counters = &(*thread)->counters;
		u32 set = counters->set;

		if (!counters->fds)
			continue;
		if (counters_tick(counters, delta))
			process_fail(process);
		else
			row_counts(row_of(*thread, "tick"), set, delta);
	}
	process->ticks += intervals;
	if (options.max_ticks && process->ticks >= options.max_ticks)
		process_release(process);
}

void tracees_tick(u64 intervals)
{
	struct kt_counter_reading *delta = kt_zalloc(layout.slots.n, sizeof(*delta));

	kt_vec_each(process, &tracees.processes)
		if ((*process)->state == PROCESS_COUNTING)
			process_tick(*process, intervals, delta);
	free(delta);
}
