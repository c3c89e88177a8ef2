/* SPDX-License-Identifier: GPL-2.0-only */
/* The command of a run, and the signals that come while it lasts. */
#ifndef KT_BASE_CHILD_H
#define KT_BASE_CHILD_H

#include <sys/types.h>

#include "lib/base/util.h"

/* A zeroed one means that there is no command. Releasing it and waiting for it still work. */
struct child {
	pid_t pid;	/* 0 once it has ended */
	int socket;	/* a byte sent here lets it run the command */
	bool waiting;	/* for that byte */
	int status;	/* as a shell would give it */
};

/*
 * Between these two calls, signals are blocked and only child_wait() takes them.
 * Start threads after the first, so that they inherit the mask.
 */
void signals_block(void);
void signals_unblock(void);

/* Returns 0 if @name can be run. Otherwise it gives a shell's status, and kt_error() says why. */
int child_check_command(const char *name);

/* The new process takes the command's name and closes @close_fd, then waits to be released. */
int child_fork(struct child *child, char **argv, bool stdout_to_stderr, int close_fd);
void child_release(struct child *child);
/* Returns true if, within @timeout_ns, the child ends or a signal asks us and it to stop. */
bool child_wait(struct child *child, u64 timeout_ns);
/* Waits for the child and returns its status. One that was never released runs nothing. */
int child_finish(struct child *child);

#endif
