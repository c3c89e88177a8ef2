// SPDX-License-Identifier: GPL-2.0-only
/* What a traced thread reports, and letting it go on. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "procfs.h"
#include "setid.h"
#include "tracer.h"

#define WAIT_FLAGS	(WEXITED | WSTOPPED | WNOHANG | __WALL)
/* The kernel offers reports in a fixed order, so after this many in a row we ask every thread. */
#define MAX_RUN		256

/* New tasks that have stopped before their creators did. They wait, so that rows keep order. */
static KT_VEC(struct newborn { pid_t tid; int signal; }) newborns;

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

/* A job-control stop, or with SIGTRAP its end or a new task's first stop. */
static void on_stop(struct thread *thread, int signal)
{
	struct process *process = thread->process;

	process->stopped = signal != SIGTRAP;
	if (process->stopped && process->state != PROCESS_RELEASED)
		ptrace(PTRACE_LISTEN, thread->tid, NULL, NULL);
	else
		resume(thread, 0);
}

/* The signal of its first stop, or 0 if it was not waiting. */
static int take_newborn(pid_t tid)
{
	kt_vec_each(newborn, &newborns) {
		int signal = newborn->signal;

		if (newborn->tid == tid) {
			*newborn = newborns.at[--newborns.n];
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
 * Its creator may mean to trace it, as debuggers do, and so must not go on until we
 * have let it go. A new task stops before its first instruction, so this is brief.
 */
static int await_newborn(pid_t tid)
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
	/* The event tells the flags of clone() apart, but not threads from processes. */
	if (!tgkill(process->pid, tid, 0) || errno != ESRCH) {
		child = thread_add(process, tid, true);
	} else {
		thread_forked(creator, tid);
		child = add_child(tid, options.follow_fork && process->state == PROCESS_COUNTING);
	}
	signal = take_newborn(tid);
	if (!signal && child->process->state == PROCESS_RELEASED)
		signal = await_newborn(tid);
	if (signal)
		on_stop(child, signal);
}

/* After the end or the exec of @parent: a creator killed within fork() never reports it. */
static void adopt_orphans(pid_t parent)
{
	for (size_t i = newborns.n; i--;) {
		pid_t tid = newborns.at[i].tid;
		struct task_status task;

		if (procfs_status(tid, &task) && task.tgid == tid &&
		    (task.ppid == parent || !process_find(task.ppid)))
			on_stop(add_child(tid, options.follow_fork), take_newborn(tid));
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
	family.status = STATUS_FAILED;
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
		family.status = STATUS_FAILED;
	process_release(process);
}

static void on_stranger(pid_t tid, int event, long signal)
{
	take_newborn(tid);
	if (event == PTRACE_EVENT_STOP)
		*kt_vec_push(&newborns) = (struct newborn){ tid, (int)signal };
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
		on_stranger(tid, event, signal);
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

	take_newborn(tid);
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

static void ask_every_thread(void)
{
	KT_VEC(pid_t) tids = {};

	kt_vec_each(process, &family.processes)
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
	if (++run % MAX_RUN == 0)
		ask_every_thread();
	return true;
}
