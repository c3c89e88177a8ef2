// SPDX-License-Identifier: GPL-2.0-only
/* Handles the ptrace stops and deaths of traced threads, and resumes them. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "procfs.h"
#include "setid.h"
#include "tracer.h"

#define WAIT_FLAGS	(WEXITED | WSTOPPED | WNOHANG | __WALL)
/* waitid() favours the same threads, so after this many reports in a row we poll every thread. */
#define MAX_REPORTS_IN_A_ROW		256

/*
 * New tasks whose first stop came before their creator's clone event. They stay
 * stopped until that event, so that rows keep their order.
 */
static KT_VEC(struct early_child { pid_t tid; int signal; }) early_children;

static bool get_report(idtype_t type, pid_t id, int flags, siginfo_t *info)
{
	info->si_pid = 0;
	return !waitid(type, id, info, WAIT_FLAGS | flags) && info->si_pid;
}

bool stops_is_traced(pid_t tid)
{
	siginfo_t info;

	return !waitid(P_PID, tid, &info, WAIT_FLAGS | WNOWAIT);
}

static pid_t event_message(pid_t tid)
{
	unsigned long message = 0;

	ptrace(PTRACE_GETEVENTMSG, tid, NULL, &message);
	return (pid_t)message;
}

/* These fail only if the thread has been killed, and then its death is reported. */
static void resume(struct thread *thread, long signal)
{
	if (thread->process->state != PROCESS_RELEASED)
		ptrace(PTRACE_CONT, thread->tid, NULL, signal);
	else if (!ptrace(PTRACE_DETACH, thread->tid, NULL, signal))
		thread_remove(thread);
}

/* Handles a job-control stop. With SIGTRAP, it is the end of one or a new task's first stop. */
static void on_stop(struct thread *thread, int signal)
{
	struct process *process = thread->process;

	process->stopped = signal != SIGTRAP;
	if (process->stopped && process->state != PROCESS_RELEASED)
		ptrace(PTRACE_LISTEN, thread->tid, NULL, NULL);
	else
		resume(thread, 0);
}

/* Removes @tid from early_children. Returns the signal of its first stop, or 0 if absent. */
static int take_early_child(pid_t tid)
{
	kt_vec_each(early, &early_children) {
		int signal = early->signal;

		if (early->tid == tid) {
			*early = early_children.at[--early_children.n];
			return signal;
		}
	}
	return 0;
}

static struct thread *add_child(pid_t pid, bool follow)
{
	struct process *process = process_add(pid, follow ? PROCESS_COUNTING : PROCESS_RELEASED);

	return thread_add(process, pid, false);
}

/*
 * Waits for the first stop of a child that we do not follow. Its creator may want to
 * trace it, as debuggers do, and so must not run until we have detached. A new task
 * stops before its first instruction, so the wait is brief.
 */
static int await_first_stop(pid_t tid)
{
	siginfo_t info;

	if (waitid(P_PID, tid, &info, (WAIT_FLAGS & ~WNOHANG) | WNOWAIT) ||
	    info.si_code != CLD_TRAPPED || info.si_status >> 8 != PTRACE_EVENT_STOP)
		return 0;
	return info.si_status & 0xff;
}

static void on_clone(struct thread *creator, int event)
{
	struct process *process = creator->process;
	pid_t tid = event_message(creator->tid);
	struct thread *child;
	int signal;

	/* Either of them may have been killed by now. */
	if (!tid || thread_find(tid))
		return;
	if (!stops_is_traced(tid)) {
		if (event != PTRACE_EVENT_CLONE)
			thread_forked(creator, tid);
		return;
	}
	/* The event depends on the flags of clone(), and does not tell a thread from a process. */
	if (!tgkill(process->pid, tid, 0) || errno != ESRCH) {
		child = thread_add(process, tid, true);
	} else {
		thread_forked(creator, tid);
		child = add_child(tid, options.follow_fork && process->state == PROCESS_COUNTING);
	}
	signal = take_early_child(tid);
	if (!signal && child->process->state == PROCESS_RELEASED)
		signal = await_first_stop(tid);
	if (signal)
		on_stop(child, signal);
}

/*
 * Called when @parent has ended or executed a program. A creator that is killed
 * inside fork() never reports its child.
 */
static void adopt_orphans(pid_t parent)
{
	for (size_t i = early_children.n; i--;) {
		pid_t tid = early_children.at[i].tid;
		struct task_status task;

		if (procfs_status(tid, &task) && task.tgid == tid &&
		    (task.ppid == parent || !process_find(task.ppid)))
			on_stop(add_child(tid, options.follow_fork), take_early_child(tid));
	}
}

/* The command has not run an instruction yet, so refusing it loses nothing. */
static void on_launch(struct thread *thread)
{
	const char *obstacle = setid_obstacle(thread->tid);

	if (!obstacle) {
		rows_begin();
		thread_start_program(thread);
		return;
	}
	kill(thread->tid, SIGKILL);
	kt_warn("cannot track %s: it %s; run cputrack as root", options.command[0], obstacle);
	tracees.status = STATUS_FAILED;
	process_release(thread->process);
}

static void on_exec(struct thread *thread)
{
	struct process *process = thread->process;
	const char *obstacle;

	thread_executed(thread);
	obstacle = setid_obstacle(process->pid);
	if (obstacle) {
		kt_warn("%d: the new program %s, and only root can track it; it runs on%s",
			process->pid, obstacle,
			setid_restart(process->pid) ? "" : ", but gains no privileges");
	} else if (process->state == PROCESS_RELEASED) {
		return;
	} else if (options.follow_exec) {
		thread_start_program(thread);
		return;
	} else if (process->first) {
		kt_warn("%d: tracking ends at exec, and the process runs on; -e follows it",
			process->pid);
	}
	if (process->first && process->state != PROCESS_RELEASED)
		tracees.status = STATUS_FAILED;
	process_release(process);
}

static void on_unknown_task(pid_t tid, int event, long signal)
{
	take_early_child(tid);
	if (event == PTRACE_EVENT_STOP)
		*kt_vec_push(&early_children) = (struct early_child){ tid, (int)signal };
	else
		ptrace(PTRACE_DETACH, tid, NULL, event ? 0 : signal);
}

static void on_trap(pid_t tid, int event, int signal)
{
	struct thread *thread = thread_find(tid);

	/* A thread that executes a program has taken over the leader's ID. */
	if (event == PTRACE_EVENT_EXEC)
		thread = thread_find(event_message(tid)) ?: thread;
	if (!thread) {
		on_unknown_task(tid, event, signal);
		return;
	}
	switch (event) {
	case PTRACE_EVENT_STOP:
		on_stop(thread, signal);
		return;
	case PTRACE_EVENT_CLONE:
	case PTRACE_EVENT_FORK:
	case PTRACE_EVENT_VFORK:
		on_clone(thread, event);
		break;
	case PTRACE_EVENT_EXEC:
		if (thread->process->state == PROCESS_LAUNCHING)
			on_launch(thread);
		else
			on_exec(thread);
		adopt_orphans(tid);
		break;
	case PTRACE_EVENT_EXIT:
		thread_exiting(thread, arch_exit_cause(tid));
		break;
	}
	resume(thread, event ? 0 : signal);
}

static void on_death(pid_t tid, int signal)
{
	struct thread *thread = thread_find(tid);

	take_early_child(tid);
	if (thread)
		thread_died(thread, signal);
	adopt_orphans(tid);
}

static bool handle_report(idtype_t type, pid_t id)
{
	siginfo_t info;

	if (!get_report(type, id, WNOWAIT, &info))
		return false;
	/*
	 * Collecting the report of a signal takes the signal from the thread, and it
	 * would be lost if we were killed before handing it back. Resuming clears it.
	 */
	if ((info.si_code != CLD_TRAPPED || info.si_status >> 8) &&
	    !get_report(P_PID, info.si_pid, 0, &info))
		return true;

	if (info.si_code == CLD_TRAPPED)
		on_trap(info.si_pid, info.si_status >> 8, info.si_status & 0xff);
	else if (info.si_code != CLD_STOPPED)
		on_death(info.si_pid, info.si_code == CLD_EXITED ? 0 : info.si_status);
	return true;
}

static void poll_every_thread(void)
{
	KT_VEC(pid_t) tids = {};

	kt_vec_each(process, &tracees.processes)
		kt_vec_each(thread, &(*process)->threads)
			*kt_vec_push(&tids) = (*thread)->tid;
	kt_vec_each(tid, &tids)
		handle_report(P_PID, *tid);
	free(tids.at);
}

bool stops_handle_next(void)
{
	static unsigned int run;

	if (!handle_report(P_ALL, 0)) {
		run = 0;
		return false;
	}
	if (++run % MAX_REPORTS_IN_A_ROW == 0)
		poll_every_thread();
	return true;
}
