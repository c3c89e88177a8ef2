/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between x86-64 and arm64. Each @tid is in a ptrace stop. */
#ifndef CPUTRACK_ARCH_H
#define CPUTRACK_ARCH_H

#include <sys/types.h>

#include "lib/base/util.h"

/* The rate of the time stamp counter; 0 if there is none. */
double arch_tsc_per_ns(void);

enum exit_cause {
	EXIT_KILLED,		/* by a signal, or by another thread's exit or exec */
	EXIT_THREAD,		/* it called exit(2) */
	EXIT_PROCESS,		/* it called exit_group(2) */
};

/* At PTRACE_EVENT_EXIT. */
enum exit_cause arch_exit_cause(pid_t tid);

/*
 * At PTRACE_EVENT_EXEC: makes the new program begin by executing the file named
 * at address @path, with its own arguments and environment. Should that fail,
 * it exits with status 126.
 */
bool arch_exec_again(pid_t tid, unsigned long path);

#endif
