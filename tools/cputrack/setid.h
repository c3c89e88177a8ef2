/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Programs that only a privileged user may track. The kernel lets a traced process
 * execute one, but withholds its privileges. Each @pid is at PTRACE_EVENT_EXEC.
 */
#ifndef CPUTRACK_SETID_H
#define CPUTRACK_SETID_H

#include <stdbool.h>
#include <sys/types.h>

/* Why the new program cannot be tracked, as in "is set-user-ID"; NULL if it can be. */
const char *setid_obstacle(pid_t pid);

/* Makes the process repeat its exec, which grants the privileges once we have detached. */
bool setid_restart(pid_t pid);

#endif
