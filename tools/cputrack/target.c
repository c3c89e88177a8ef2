// SPDX-License-Identifier: GPL-2.0-only
/* Launching a command, or attaching to a process. */
#include <dirent.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/child.h"
#include "procfs.h"
#include "tracer.h"

#define YAMA_SCOPE	"/proc/sys/kernel/yama/ptrace_scope"
#define MAX_SCANS	100
#define SEIZE_SECS	2
#define SEIZE_TRIES	3

enum { YAMA_OFF, YAMA_DESCENDANTS, YAMA_ADMIN, YAMA_NEVER };

static int seize(pid_t tid)
{
	long events = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		      PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;

	return ptrace(PTRACE_SEIZE, tid, NULL, events) ? -errno : 0;
}

static void give_up(int signal __maybe_unused)
{
	static const char text[] = "cputrack: cannot attach during an exec; try again\n";
	ssize_t written __maybe_unused = write(STDERR_FILENO, text, sizeof(text) - 1);

	_exit(STATUS_FAILED);
}

/*
 * PTRACE_SEIZE waits for an exec to finish, and an exec waits for us to reap the
 * threads that we have already seized. No signal makes the call fail, so the only
 * way out of that deadlock is to exit.
 */
static int seize_sibling(pid_t tid)
{
	int err;

	signal(SIGALRM, give_up);
	alarm(SEIZE_SECS);
	err = seize(tid);
	alarm(0);
	return err;
}

static int yama_scope(void)
{
	size_t bytes;
	char *text;
	int scope;

	if (kt_read_file(YAMA_SCOPE, 64, &text, &bytes))
		return YAMA_OFF;
	scope = (int)strtol(text, NULL, 10);
	free(text);
	return scope;
}

static int no_such_process(pid_t pid)
{
	return kt_fail(ESRCH, "cannot track %d: no such process; it may have ended (see ps)", pid);
}

static int explain_refusal(pid_t tid, const char *name, int err)
{
	int scope = yama_scope();
	struct task_status task;
	const char *why;

	if (!procfs_status(tid, &task))
		return no_such_process(tid);
	if (task.tracer)
		return kt_fail(EBUSY, "cannot track %s: process %d is tracing it; end that first",
			       name, task.tracer);
	if (err != -EPERM && err != -EACCES)
		return kt_fail(-err, "cannot track %s: ptrace: %s", name, strerror(-err));

	if (task.tgid == getpid())
		why = "that is cputrack itself";
	else if (task.tgid == 2 || task.ppid == 2)
		why = "it is a kernel thread; use ktracer -p";
	else if (scope == YAMA_NEVER)
		why = "kernel.yama.ptrace_scope is 3, which forbids ptrace until the next boot";
	else if (geteuid() && task.uid != getuid())
		why = "it belongs to another user; run cputrack as that user or as root";
	else if (geteuid() && (task.euid != task.uid || task.egid != task.gid))
		why = "it is set-user-ID or set-group-ID; run cputrack as root";
	else if (geteuid() && scope == YAMA_ADMIN)
		why = "kernel.yama.ptrace_scope is 2; run cputrack as root, or lower that sysctl";
	else if (geteuid() && scope == YAMA_DESCENDANTS && options.pid)
		why = "kernel.yama.ptrace_scope is 1; let cputrack start it, or run as root";
	else
		why = "ptrace is denied; it needs CAP_SYS_PTRACE, or a laxer security policy";
	return kt_fail(EPERM, "cannot track %s: %s", name, why);
}

/*
 * Every thread needs a descriptor for each counter. The command is forked before
 * this, so it keeps the limit that it was given.
 */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int target_launch(char **command)
{
	struct process *process;
	struct child child;
	int err = child_fork(&child, command, false, -1);

	if (err)
		return err;
	/* If this fails, the child is never released, and it exits when we do. */
	err = seize(child.pid);
	if (err)
		return explain_refusal(child.pid, command[0], err);
	raise_descriptor_limit();
	process = process_add(child.pid, PROCESS_LAUNCHING);
	process->first = true;
	thread_add(process, child.pid, false);
	child_release(&child);
	return 0;
}

/* Returns 1 if @tid is now traced, or is dead but still listed, and 0 if it has vanished. */
static int attach_thread(struct process *process, pid_t tid)
{
	struct task_status task;
	int err = -EPERM;
	char *name;

	/* A tracee that we do not know yet is a new thread whose clone event is still to come. */
	if (thread_find(tid) || stops_is_traced(tid))
		return 1;
	/* An exec by another thread kills the leader, and then gives its ID to that thread. */
	for (int tries = 0; err == -EPERM && tries < SEIZE_TRIES; tries++)
		err = process->nr_lwps ? seize_sibling(tid) : seize(tid);
	if (!err) {
		if (!stops_is_traced(tid))
			tid = process->pid;
		if (!process->nr_lwps)
			rows_begin();
		if (!thread_find(tid))
			thread_add(process, tid, false);
		return 1;
	}
	if (!procfs_status(tid, &task))
		return 0;
	if (task.dead)
		return 1;
	name = kt_format("%d", process->pid);
	err = explain_refusal(tid, name, err);
	free(name);
	return err == -ESRCH ? 0 : err;
}

/* Attaches to each listed thread, and returns how many of them are traced or dead. */
static int scan_threads(struct process *process)
{
	char *path = kt_format("/proc/%d/task", process->pid);
	DIR *dir = opendir(path);
	int seen = dir || errno == ENOENT ? 0 : kt_fail_errno("cannot list %s", path);
	const struct dirent *entry;

	free(path);
	if (!dir)
		return seen;
	while (seen >= 0 && process->state == PROCESS_COUNTING && (entry = readdir(dir))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
		int result = tid ? attach_thread(process, tid) : 0;

		seen = result < 0 ? result : seen + result;
	}
	closedir(dir);
	return seen;
}

/*
 * A listing can miss threads while others come and go. But a seized thread can
 * neither create another nor end until we let it, so the listings settle.
 */
static int attach_threads(struct process *process)
{
	for (int i = 0; i < MAX_SCANS && process->state == PROCESS_COUNTING; i++) {
		u32 before = process->nr_lwps;
		int seen = scan_threads(process);
		struct task_status task;

		if (seen < 0)
			return seen;
		if (!procfs_status(process->pid, &task))
			break;
		if (process->nr_lwps == before && (u32)seen == task.nr_threads &&
		    (before || task.dead))
			break;
	}
	return 0;
}

int target_attach(pid_t pid)
{
	struct task_status task;
	struct process *process;
	int err;

	if (!procfs_status(pid, &task))
		return no_such_process(pid);
	raise_descriptor_limit();
	process = process_add(task.tgid, PROCESS_COUNTING);
	process->first = true;
	err = attach_threads(process);
	return err ?: process->threads.n ? 0 : no_such_process(pid);
}

void target_attach_missed(void)
{
	struct process *process = tracees.processes.n ? tracees.processes.at[0] : NULL;

	if (options.pid && process && process->first && scan_threads(process) < 0)
		process_fail(process);
}
