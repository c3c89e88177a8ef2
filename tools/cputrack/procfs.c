// SPDX-License-Identifier: GPL-2.0-only
#include "procfs.h"

#define MAX_FILE_BYTES		(16 << 20)
#define MAX_COMMAND_BYTES	1024

char *procfs_read(pid_t pid, const char *name, size_t *bytes)
{
	char *path = kt_format("/proc/%d/%s", pid, name), *data;
	int err = kt_read_file(path, MAX_FILE_BYTES, &data, bytes);

	free(path);
	return err ? NULL : data;
}

/* The @index'th number after @key; 0 if there is no such line. */
static u64 field(const char *text, const char *key, int index, int base)
{
	char *at = strstr(text, key);
	u64 value = 0;

	if (at)
		for (at += strlen(key); index >= 0; index--)
			value = strtoull(at, &at, base);
	return value;
}

bool procfs_status(pid_t tid, struct task_status *status)
{
	size_t bytes;
	char *text = procfs_read(tid, "status", &bytes);

	if (!text)
		return false;
	*status = (struct task_status){
		.tgid = field(text, "\nTgid:", 0, 10),
		.ppid = field(text, "\nPPid:", 0, 10),
		.tracer = field(text, "\nTracerPid:", 0, 10),
		.uid = field(text, "\nUid:", 0, 10),
		.euid = field(text, "\nUid:", 1, 10),
		.gid = field(text, "\nGid:", 0, 10),
		.egid = field(text, "\nGid:", 1, 10),
		.capabilities = field(text, "\nCapPrm:", 0, 16),
		.nr_threads = field(text, "\nThreads:", 0, 10),
		.no_new_privs = field(text, "\nNoNewPrivs:", 0, 10),
		.dead = strstr(text, "\nState:\tZ") || strstr(text, "\nState:\tX"),
	};
	free(text);
	return status->tgid;
}

char *procfs_command_line(pid_t pid)
{
	size_t bytes;
	char *words = procfs_read(pid, "cmdline", &bytes), *line;

	if (!words)
		return kt_strdup("unknown");
	for (size_t i = 0; i + 1 < bytes; i++)
		if (!words[i])
			words[i] = ' ';
	line = kt_format("'%.*s%s'", MAX_COMMAND_BYTES, words,
			 strlen(words) > MAX_COMMAND_BYTES ? "..." : "");
	free(words);
	return line;
}
