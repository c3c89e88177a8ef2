// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FD_LINKS	"/proc/self/fd"

/* @name in the target's folder, from malloc(). */
static char *beside(const struct kt_output *output, const char *name)
{
	const char *slash = strrchr(output->target, '/');

	return kt_format("%.*s%s", slash ? (int)(slash + 1 - output->target) : 0, output->target,
			 name);
}

/* Makes an empty file with a name of its own, and returns its descriptor. */
static int make_temp(struct kt_output *output)
{
	char *temp = beside(output, ".ktracer-XXXXXX");
	int fd = mkostemp(temp, O_CLOEXEC);

	if (fd >= 0)
		output->temp = temp;
	else
		free(temp);
	return fd;
}

/*
 * Takes over @target. A new inode shuts out whoever has the old one open, and
 * one with no name leaves nothing behind if we are killed.
 */
static int open_beside(struct kt_output *output, char *target)
{
	char *folder;

	output->target = target;
	folder = beside(output, ".");
	output->fd = access(FD_LINKS, F_OK) ? -1 :
		     open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	free(folder);
	if (output->fd < 0)
		output->fd = make_temp(output);
	return output->fd < 0 ? kt_fail_errno("cannot create %s", output->name) : 0;
}

/* A link cannot replace a file, so a nameless one gets a temporary name first. */
static int give_name(struct kt_output *output)
{
	int fd = make_temp(output);
	char link[64];

	if (fd < 0 || close(fd) || unlink(output->temp))
		return -1;
	snprintf(link, sizeof(link), FD_LINKS "/%d", output->fd);
	return linkat(AT_FDCWD, link, AT_FDCWD, output->temp, AT_SYMLINK_FOLLOW);
}

static int open_path(struct kt_output *output, const char *path)
{
	struct stat st;
	char *target;

	output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (output->fd < 0 && errno == ENOENT && *path) {
		/* The new file would take the place of the link, which may be /dev/stdout. */
		if (!lstat(path, &st) && S_ISLNK(st.st_mode))
			return kt_fail(ENOENT, "cannot create %s: %s", path,
				       "it is a link to a file that does not exist");
		return open_beside(output, kt_strdup(path));
	}
	if (output->fd < 0 || fstat(output->fd, &st))
		return kt_fail_errno("cannot create %s", path);
	/* An unlinked file, reached through /proc/self/fd, has no name to replace. */
	if (!S_ISREG(st.st_mode) || (!st.st_nlink && !st.st_size))
		return 0;

	target = realpath(path, NULL);
	if (!target)
		return kt_fail_errno("cannot replace %s", path);
	close(output->fd);
	return open_beside(output, target);
}

int kt_output_open(struct kt_output *output, const char *path, bool staged)
{
	bool is_stdout = !strcmp(path, "-");
	int err;

	*output = (struct kt_output){ .name = kt_strdup(is_stdout ? "standard output" : path) };
	output->staged = staged;
	if (is_stdout) {
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		err = output->fd < 0 ? kt_fail_errno("cannot write %s", output->name) : 0;
	} else {
		err = open_path(output, path);
	}
	if (!err && isatty(output->fd))
		err = kt_fail(EINVAL, "will not write a binary trace to %s, which is a terminal",
			      output->name);
	return err ? kt_output_close(output, err) : 0;
}

int kt_output_publish(struct kt_output *output)
{
	if (!output->target)
		return 0;
	/* Some file systems report a full disk only now. */
	if (output->staged && !access(output->target, F_OK) && fdatasync(output->fd) &&
	    errno != EINVAL)
		return kt_fail_errno("cannot write %s", output->name);
	if ((!output->temp && give_name(output)) || rename(output->temp, output->target))
		return kt_fail_errno("cannot replace %s", output->name);
	free(output->temp);
	free(output->target);
	output->temp = NULL;
	output->target = NULL;
	return 0;
}

int kt_output_close(struct kt_output *output, int err)
{
	if (output->fd >= 0 && close(output->fd) && !err)
		err = kt_fail_errno("cannot write %s", output->name);
	if (output->temp)
		unlink(output->temp);
	free(output->temp);
	free(output->target);
	free(output->name);
	return err;
}
