/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Following a process with ptrace. A thread stops only for its own signals and for
 * clone, exec and exit, never at our request. There is no detaching at the end:
 * the kernel does that when we exit or are killed, without stopping anything.
 */
#ifndef CPUTRACK_TRACER_H
#define CPUTRACK_TRACER_H

#include "family.h"

/* target.c: each adds the first process to the family. */
int target_launch(char **command);
int target_attach(pid_t pid);
/* Picks up a thread whose creation was under way, and so not reported, during the attachment. */
void target_find_stragglers(void);

/* stops.c: deals with one stop or death. False if none was waiting. */
bool stops_handle_next(void);
/* Whether @tid is a tracee of ours. */
bool stops_is_traced(pid_t tid);

/* loop.c: until no process is left to track, or a signal ends it. */
int loop_run(void);

#endif
