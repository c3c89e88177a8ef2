// SPDX-License-Identifier: GPL-2.0-only
#include "lib/file/keep_old.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/file/chunk.h"

/* Whether a sound chunk header lies at @offset, with all of its body inside the file. */
static bool read_head(int fd, off_t size, off_t offset, struct kt_chunk_head *head)
{
	return pread(fd, head, sizeof(*head), offset) == sizeof(*head) &&
	       kt_chunk_head_intact(head) && offset + (off_t)sizeof(*head) + head->stored <= size;
}

static bool ended_well(int fd, off_t size)
{
	struct kt_chunk_head head;
	struct kt_file_end end;
	off_t body = size - (off_t)sizeof(end);

	return read_head(fd, size, body - (off_t)sizeof(head), &head) &&
	       head.type == KT_CHUNK_END && pread(fd, &end, sizeof(end), body) == sizeof(end) &&
	       end.flags & KT_END_TOTALS_FINAL && !(end.flags & KT_END_FAILED);
}

/* This runs while rings are filling, so it reads chunk headers only. */
static enum kt_file_worth examine(int fd, off_t size)
{
	off_t offset = sizeof(struct kt_file_head);
	struct kt_file_head file;
	struct kt_chunk_head head;

	if (pread(fd, &file, sizeof(file), 0) != sizeof(file) ||
	    memcmp(file.magic, KT_FILE_MAGIC, sizeof(file.magic)))
		return KT_WORTH_NOT_A_TRACE;
	if (file.version > KT_FILE_VERSION)
		return KT_WORTH_GOOD;
	for (; read_head(fd, size, offset, &head); offset += (off_t)sizeof(head) + head.stored)
		if (kt_chunk_has_records(head.type))
			return ended_well(fd, size) ? KT_WORTH_GOOD : KT_WORTH_FAILED_RUN;
	/* There may be records beyond a damaged header. */
	return offset < size ? KT_WORTH_FAILED_RUN : KT_WORTH_NO_RECORDS;
}

int kt_file_worth(const char *path)
{
	struct stat st;
	int fd, worth;

	if (lstat(path, &st))
		return errno == ENOENT ? KT_WORTH_NOTHING : kt_fail_errno("cannot create %s", path);
	if (!S_ISREG(st.st_mode))
		return KT_WORTH_NOT_A_TRACE;
	if (!st.st_size)
		return KT_WORTH_NOTHING;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return kt_fail_errno("cannot tell whether %s may be replaced", path);
	worth = examine(fd, st.st_size);
	close(fd);
	return worth;
}

static int keep_as(const char *path, const char *old_path, bool dry_run)
{
	int old_worth, worth = kt_file_worth(path);

	if (worth <= KT_WORTH_NOTHING)
		return worth;
	if (worth == KT_WORTH_NOT_A_TRACE)
		return kt_fail(EEXIST, "will not replace %s, which is not a trace; %s", path,
			       "choose another name, or remove it");
	old_worth = kt_file_worth(old_path);
	if (old_worth == KT_WORTH_NOT_A_TRACE)
		return kt_fail(EEXIST, "cannot keep the trace in %s as %s, which is not a trace; %s",
			       path, old_path, "choose another name, or move one of them");
	if (old_worth < 0 || dry_run)
		return KT_MIN(old_worth, 0);

	if (worth >= old_worth && rename(path, old_path))
		return kt_fail_errno("cannot keep %s as %s", path, old_path);
	if (worth < old_worth && worth == KT_WORTH_FAILED_RUN)
		kt_warn("replacing the failed run's trace in %s; %s keeps the last good one", path,
			old_path);
	return 0;
}

static int keep(const char *path, bool dry_run)
{
	char *old_path = kt_format("%s.old", path);
	int err = keep_as(path, old_path, dry_run);

	free(old_path);
	return err;
}

int kt_keep_old_check(const char *path)
{
	return keep(path, true);
}

int kt_keep_old(const char *path)
{
	return keep(path, false);
}
