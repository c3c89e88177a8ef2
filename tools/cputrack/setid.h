/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Programs that only a privileged user may track. The kernel lets a traced process
 * execute one, but withholds its privileges. Each @pid is at PTRACE_EVENT_EXEC.
 */
#ifndef CPUTRACK_SETID_H
#define CPUTRACK_SETID_H

#include <stdbool.h>
#include <sys/types.h>

/* What puts the new program out of reach, as in "is set-user-ID"; NULL if nothing does. */
const char *setid_obstacle(pid_t pid);

/* Has the process repeat its exec, which gives it its privileges if it is detached by then. */
bool setid_restart(pid_t pid);

#endif
