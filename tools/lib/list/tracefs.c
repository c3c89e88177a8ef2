// SPDX-License-Identifier: GPL-2.0-only
/* Reading tracefs without changing what is mounted. */
#include "lib/list/hooks.h"

#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#define MAX_BYTES	(256 << 20)

/* Do not just try the usual paths: opening debugfs's "tracing" would mount tracefs there. */
static int open_mounted(const char *name)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;
	int fd = -1;

	if (!mounts)
		return -1;
	while (fd < 0 && (mount = getmntent(mounts))) {
		char *path;

		if (strcmp(mount->mnt_type, "tracefs"))
			continue;
		path = kt_format("%s/%s", mount->mnt_dir, name);
		fd = open(path, O_RDONLY | O_CLOEXEC);
		free(path);
	}
	endmntent(mounts);
	return fd;
}

/* The mount is attached nowhere, and goes away when the descriptor is closed. */
static int open_detached(const char *name)
{
	int context, root = -1, fd = -1, err;

	context = fsopen("tracefs", FSOPEN_CLOEXEC);
	if (context < 0)
		return -errno;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	if (root >= 0)
		fd = openat(root, name, O_RDONLY | O_CLOEXEC);
	err = errno;
	if (root >= 0)
		close(root);
	close(context);
	return fd < 0 ? -err : fd;
}

static const char *explain(int err)
{
	if (err == ENOENT || err == ENODEV)
		return "this kernel lacks CONFIG_DYNAMIC_FTRACE";
	if (err == EPERM || err == EACCES)
		return "that takes root, and a kernel that is not in confidentiality lockdown";
	return strerror(err);
}

int kt_tracefs_read(const char *name, char **data, size_t *bytes)
{
	int fd = open_mounted(name), err;

	if (fd < 0)
		fd = open_detached(name);
	if (fd < 0)
		return kt_fail(-fd == ENOENT ? ENODEV : -fd, "cannot read %s in tracefs: %s", name,
			       explain(-fd));
	err = kt_read_all(fd, name, MAX_BYTES, data, bytes);
	close(fd);
	return err;
}
