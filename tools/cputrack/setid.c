// SPDX-License-Identifier: GPL-2.0-only
#include "setid.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "arch.h"
#include "procfs.h"

static int stat_program(pid_t pid, char exe[static 32], struct stat *st)
{
	snprintf(exe, 32, "/proc/%d/exe", pid);
	return stat(exe, st);
}

const char *setid_obstacle(pid_t pid)
{
	struct task_status task;
	struct statvfs fs;
	struct stat st;
	char exe[32];

	if (stat_program(pid, exe, &st))
		return errno == EACCES ? "is not readable" : NULL;
	if (!procfs_status(pid, &task) || task.no_new_privs)
		return NULL;
	if (!statvfs(exe, &fs) && fs.f_flag & ST_NOSUID)
		return NULL;
	if (st.st_mode & S_ISUID && st.st_uid != task.euid)
		return "is set-user-ID";
	if (st.st_mode & S_ISGID && st.st_mode & 0010 && st.st_gid != task.egid)
		return "is set-group-ID";
	if (!task.capabilities && getxattr(exe, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}

/* The address of the file name that the process passed to execve(), or 0 if it is unknown. */
static unsigned long exec_name_address(pid_t pid)
{
	size_t bytes;
	Elf64_auxv_t *auxv = (Elf64_auxv_t *)procfs_read(pid, "auxv", &bytes);
	unsigned long address = 0;

	for (size_t i = 0; auxv && i < bytes / sizeof(*auxv); i++)
		if (auxv[i].a_type == AT_EXECFN)
			address = auxv[i].a_un.a_val;
	free(auxv);
	return address;
}

/* Whether that name is the running program's. After fexecve(), or for a script, it is not. */
static bool name_leads_to_program(pid_t pid, unsigned long address)
{
	char name[PATH_MAX] = "", exe[32], *path;
	struct iovec local = { name, sizeof(name) - 1 };
	struct iovec remote = { (void *)address, local.iov_len };
	struct stat named, running;
	bool same;

	if (process_vm_readv(pid, &local, 1, &remote, 1, 0) <= 0)
		return false;
	path = kt_format("/proc/%d/%s/%s", pid, *name == '/' ? "root" : "cwd", name);
	same = !stat(path, &named) && !stat_program(pid, exe, &running) &&
	       named.st_dev == running.st_dev && named.st_ino == running.st_ino;
	free(path);
	return same;
}

bool setid_restart(pid_t pid)
{
	unsigned long name = exec_name_address(pid);

	return name && name_leads_to_program(pid, name) && arch_exec_again(pid, name);
}
