/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Following a process with ptrace. A thread stops only for its own signals and for
 * clone, exec and exit, never at our request. There is no detaching at the end:
 * the kernel does that when we exit or are killed, without stopping anything.
 */
#ifndef CPUTRACK_TRACER_H
#define CPUTRACK_TRACER_H

#include "tracees.h"

/* target.c: each of these adds the first process to the tracees. */
int target_launch(char **command);
int target_attach(pid_t pid);
/* Attaches to any thread that was being created, and so went unreported, while we attached. */
void target_attach_missed(void);

/* stops.c: handles one stop or death. Returns false if none was waiting. */
bool stops_handle_next(void);
/* Whether @tid is a tracee of ours. */
bool stops_is_traced(pid_t tid);

/* loop.c: runs until no process is left to track, or a signal tells us to end. */
int loop_run(void);

#endif
