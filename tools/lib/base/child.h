/* SPDX-License-Identifier: GPL-2.0-only */
/* The command of a run, and the signals that come while it lasts. */
#ifndef KT_BASE_CHILD_H
#define KT_BASE_CHILD_H

#include <sys/types.h>

#include "lib/base/util.h"

/* Zeroed, it stands for no command, and all but child_fork() still work. */
struct child {
	pid_t pid;	/* 0 once it has ended */
	int gate;	/* a socket that it waits on */
	bool held;
	int status;	/* as a shell would give it */
};

/* Between these two, signals wait for child_wait(). Threads must start in between. */
void signals_hold(void);
void signals_release(void);

/* 0 if @name can be run; otherwise a shell's status for it, and kt_error() says why. */
int child_check_command(const char *name);

/* Makes a process that bears the command's name, and closes @close_fd, but waits to run it. */
int child_fork(struct child *child, char **argv, bool stdout_to_stderr, int close_fd);
void child_release(struct child *child);
/* Whether, within @timeout_ns, it has ended or we were asked to stop, which is passed on. */
bool child_wait(struct child *child, u64 timeout_ns);
/* Waits for its end and gives its status. If it was never released, it never runs. */
int child_finish(struct child *child);

#endif
