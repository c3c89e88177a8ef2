// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"

static void give_up(const char *what)
{
	fprintf(stderr, "# cannot run a command: %s: %m\n", what);
	abort();
}

static int capture_open(void)
{
	int fd = memfd_create("output", MFD_CLOEXEC);

	if (fd < 0)
		give_up("memfd_create");
	return fd;
}

static size_t capture_close(int fd, char **text)
{
	off_t len = lseek(fd, 0, SEEK_END);

	*text = len < 0 ? NULL : calloc(1, len + 1);
	if (!*text || pread(fd, *text, len, 0) != len)
		give_up("reading its output");
	close(fd);
	return len;
}

static int shell_run(char *line, int out_fd, int err_fd)
{
	char *argv[] = { "sh", "-c", line, NULL };
	posix_spawn_file_actions_t actions;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out_fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, err_fd, STDERR_FILENO);
	errno = posix_spawn(&pid, "/bin/sh", &actions, NULL, argv, environ);
	if (errno)
		give_up("posix_spawn");
	posix_spawn_file_actions_destroy(&actions);

	while (waitpid(pid, &status, 0) < 0) {
		if (errno != EINTR)
			give_up("waitpid");
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int command_run(struct command *cmd, const char *fmt, ...)
{
	int out_fd = cmd ? capture_open() : STDOUT_FILENO;
	int err_fd = cmd ? capture_open() : STDERR_FILENO;
	va_list args;
	char *line;
	int status;

	va_start(args, fmt);
	if (vasprintf(&line, fmt, args) < 0)
		give_up("vasprintf");
	va_end(args);

	fflush(NULL);
	status = shell_run(line, out_fd, err_fd);
	free(line);

	if (cmd) {
		command_free(cmd);
		cmd->out_len = capture_close(out_fd, &cmd->out);
		capture_close(err_fd, &cmd->err);
		cmd->status = status;
	}
	return status;
}

void command_free(struct command *cmd)
{
	free(cmd->out);
	free(cmd->err);
	memset(cmd, 0, sizeof(*cmd));
}
