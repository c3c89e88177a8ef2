/* SPDX-License-Identifier: GPL-2.0-only */
/* What /proc says about a task. */
#ifndef CPUTRACK_PROCFS_H
#define CPUTRACK_PROCFS_H

#include <sys/types.h>

#include "lib/base/util.h"

struct task_status {
	pid_t tgid, ppid, tracer;
	uid_t uid, euid;
	gid_t gid, egid;
	u64 capabilities;	/* the permitted ones */
	u32 nr_threads;
	bool dead, no_new_privs;
};

/* False if the task has gone. */
bool procfs_status(pid_t tid, struct task_status *status);

/* The contents of /proc/@pid/@name, to be freed; NULL if they cannot be read. */
char *procfs_read(pid_t pid, const char *name, size_t *bytes);

/* The arguments, with spaces between them and quotes around, to be freed. */
char *procfs_command_line(pid_t pid);

#endif
