// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/output.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/file/keep_old.h"

#define FD_LINKS	"/proc/self/fd"

/* Returns the path of @name in the target's folder, from malloc(). */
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
 * Whoever has the old file open cannot read a new inode, and an inode with no
 * name leaves nothing behind if we are killed.
 */
static int open_beside(struct kt_output *output)
{
	char *folder = beside(output, ".");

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

bool kt_output_is_stdout(const char *path)
{
	struct stat file, out;

	return !strcmp(path, "-") ||
	       (!stat(path, &file) && !S_ISCHR(file.st_mode) && !fstat(STDOUT_FILENO, &out) &&
		file.st_dev == out.st_dev && file.st_ino == out.st_ino);
}

/* Sets *@target to the name that a new file will take, or to NULL if @path is written in place. */
static int find_target(const char *path, char **target)
{
	struct stat st, link;
	bool is_link = !lstat(path, &link) && S_ISLNK(link.st_mode);

	*target = NULL;
	if (stat(path, &st)) {
		if (errno != ENOENT || !*path || path[strlen(path) - 1] == '/')
			return kt_fail_errno("cannot create %s", path);
		/* The new file would take the place of the link, which may be /dev/stdout. */
		if (is_link)
			return kt_fail(ENOENT, "cannot create %s: %s", path,
				       "it is a link to a file that does not exist");
		*target = kt_strdup(path);
		return 0;
	}
	if (S_ISBLK(st.st_mode))
		return kt_fail(EEXIST, "will not write a trace over %s, which is a disk", path);
	errno = EISDIR;
	if (S_ISDIR(st.st_mode) || access(path, W_OK))
		return kt_fail_errno("cannot write %s", path);
	/* An unlinked file, reached through /proc/self/fd, has no name to replace. */
	if (!S_ISREG(st.st_mode) || (!st.st_nlink && !st.st_size))
		return 0;
	*target = is_link ? realpath(path, NULL) : kt_strdup(path);
	return *target ? kt_keep_old_check(*target) : kt_fail_errno("cannot replace %s", path);
}

int kt_output_check(const char *path)
{
	char *target = NULL;
	int err = strcmp(path, "-") ? find_target(path, &target) : 0;

	if (!err && target && access(dirname(target), W_OK))
		err = kt_fail_errno("cannot create %s", path);
	free(target);
	return err;
}

static int open_path(struct kt_output *output, const char *path)
{
	int err = find_target(path, &output->target);

	if (err || output->target)
		return err ?: open_beside(output);
	output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return output->fd < 0 ? kt_fail_errno("cannot write %s", path) : 0;
}

int kt_output_open(struct kt_output *output, const char *path, bool staged)
{
	bool is_stdout = !strcmp(path, "-");
	int err;

	*output = (struct kt_output){
		.fd = -1, .staged = staged, .name = kt_strdup(is_stdout ? "standard output" : path),
	};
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
	int err;

	if (!output->target)
		return 0;
	if (output->staged && !output->has_records &&
	    kt_file_worth(output->target) > KT_WORTH_NO_RECORDS)
		return kt_fail(ENODATA, "there are no records to save, so %s stays as it is",
			       output->name);
	/* Some file systems report a full disk only now. */
	if (output->staged && !access(output->target, F_OK) && fdatasync(output->fd) &&
	    errno != EINVAL)
		return kt_fail_errno("cannot write %s", output->name);
	if (!output->temp && give_name(output))
		return kt_fail_errno("cannot create %s", output->name);
	err = kt_keep_old(output->target);
	if (err)
		return err;
	if (rename(output->temp, output->target))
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
