// SPDX-License-Identifier: GPL-2.0-only
#include "lib/base/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_CANNOT_RUN	126
#define STATUS_NOT_FOUND	127
#define STATUS_SIGNAL		128

static sigset_t blocked_signals, original_mask;

void signals_block(void)
{
	/* The last two are blocked so that a failed write returns its error. */
	static const int signals[] = { SIGINT, SIGTERM, SIGCHLD, SIGPIPE, SIGXFSZ };
	struct sigaction hangup;

	/* If we inherited SIGCHLD as ignored, waitpid() could not get the exit status. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&blocked_signals);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&blocked_signals, signals[i]);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&blocked_signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &blocked_signals, &original_mask);
}

void signals_unblock(void)
{
	const struct timespec no_wait = {};

	while (sigtimedwait(&blocked_signals, NULL, &no_wait) > 0)
		;
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

static int cannot_run(const char *name, int error)
{
	if (error == ENOENT && !strchr(name, '/'))
		kt_set_error("cannot run %s: command not found", name);
	else
		kt_set_error("cannot run %s: %s", name, strerror(error));
	return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

/* Returns the negative errno that executing @path is sure to give, or else 0. */
static int exec_error(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return errno == ENOTDIR ? -ENOENT : -errno;
	if (S_ISDIR(st.st_mode))
		return -EISDIR;
	return access(path, X_OK) ? -errno : 0;
}

static int search_path(const char *name)
{
	const char *dir = getenv("PATH") ?: "/bin:/usr/bin";
	int result = -ENOENT;

	for (;; dir++) {
		int len = (int)strcspn(dir, ":");
		char *path = kt_format("%.*s%s%s", len, dir, len ? "/" : "", name);
		int error = exec_error(path);

		free(path);
		if (!error || error == -EACCES)
			result = error;
		dir += len;
		if (!error || !*dir)
			return result;
	}
}

int child_check_command(const char *name)
{
	int error = strchr(name, '/') ? exec_error(name) : search_path(name);

	return error ? cannot_run(name, -error) : 0;
}

static void __attribute__((noreturn)) run_child(char **argv, int socket)
{
	const char *slash = strrchr(argv[0], '/');
	char byte = 0;
	int status;

	prctl(PR_SET_NAME, slash ? slash + 1 : argv[0]);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
	if (write(socket, &byte, 1) != 1 || read(socket, &byte, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	execvp(argv[0], argv);
	status = cannot_run(argv[0], errno);
	kt_warn("%s", kt_error());
	_exit(status);
}

int child_fork(struct child *child, char **argv, bool stdout_to_stderr, int close_fd)
{
	int ends[2], err = 0;
	char byte;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return kt_fail_errno("cannot start %s", argv[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		close(close_fd);
		if (stdout_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		run_child(argv, ends[1]);
	}
	if (pid < 0)
		err = kt_fail_errno("cannot start %s", argv[0]);
	close(ends[1]);
	if (err) {
		close(ends[0]);
		return err;
	}
	*child = (struct child){ .pid = pid, .socket = ends[0], .waiting = true };
	if (read(child->socket, &byte, 1) != 1)
		return kt_fail(ECHILD, "cannot start %s: its process was killed", argv[0]);
	return 0;
}

static void close_socket(struct child *child)
{
	if (child->waiting)
		close(child->socket);
	child->waiting = false;
}

void child_release(struct child *child)
{
	sigset_t pending;

	if (!child->waiting)
		return;
	/* A Ctrl-C from before the fork reached only us. */
	if (child->pid && !sigpending(&pending) && sigismember(&pending, SIGINT))
		kill(child->pid, SIGINT);
	/* If the child has died meanwhile, child_wait() will find that out. */
	send(child->socket, "", 1, MSG_NOSIGNAL);
	close_socket(child);
}

static bool reap(struct child *child)
{
	int status;

	if (!child->pid || waitpid(child->pid, &status, WNOHANG) != child->pid)
		return false;
	child->pid = 0;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL + WTERMSIG(status);
	return true;
}

bool child_wait(struct child *child, u64 timeout_ns)
{
	const struct timespec timeout = {
		.tv_sec = (time_t)(timeout_ns / NSEC_PER_SEC),
		.tv_nsec = (long)(timeout_ns % NSEC_PER_SEC),
	};
	siginfo_t info;
	int signo = sigtimedwait(&blocked_signals, &info, &timeout);

	if (signo != SIGINT && signo != SIGTERM && signo != SIGHUP)
		return reap(child);
	/*
	 * Pass the signal on, unless it is a Ctrl-C that the terminal has sent to the child
	 * too. A child that has left our process group, as timeout(1) does, did not get it.
	 */
	if (child->pid &&
	    (signo != SIGINT || info.si_code != SI_KERNEL || getpgid(child->pid) != getpgrp()))
		kill(child->pid, signo);
	return true;
}

int child_finish(struct child *child)
{
	close_socket(child);
	while (child->pid && !reap(child))
		child_wait(child, NSEC_PER_SEC);
	return child->status;
}
