// SPDX-License-Identifier: GPL-2.0-only
#include "report.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/child.h"
#include "probes.h"

#define PROGRAM		"ktracedump"

/* Copies one word to @word and gives what follows it, or NULL if a quote stays open. */
static const char *take_word(const char *at, char *word)
{
	char quote = 0;

	for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
		if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
			*word++ = *++at;
		else
			*word++ = *at;
	}
	*word = '\0';
	return quote ? NULL : at;
}

int report_add_words(struct run_request *request, const char *text)
{
	const char *at = text;

	while (at) {
		char *word;

		while (isspace((unsigned char)*at))
			at++;
		if (!*at)
			return 0;
		word = kt_alloc(strlen(at) + 1);
		*kt_vec_push(&request->report_words) = word;
		at = take_word(at, word);
	}
	return kt_fail(EINVAL, "-D %s: a quote is not closed", text);
}

/* Prefers the ktracedump beside this program, which has the same version, to one on PATH. */
static const char *program(void)
{
	static char path[PATH_MAX + sizeof(PROGRAM)];
	ssize_t len = readlink("/proc/self/exe", path, PATH_MAX);
	char *slash = len > 0 ? memrchr(path, '/', len) : NULL;

	if (!slash)
		return PROGRAM;
	memcpy(slash + 1, PROGRAM, sizeof(PROGRAM));
	return access(path, X_OK) ? PROGRAM : path;
}

/* Runs ktracedump with any @dry_run option and the words of -D. *@status is its wait status. */
static int run_program(const struct run_request *request, char *dry_run, int *status)
{
	char **argv = kt_zalloc(request->report_words.n + 4, sizeof(*argv));
	posix_spawn_file_actions_t files;
	size_t argc = 0;
	pid_t pid;
	int error;

	argv[argc++] = PROGRAM;
	if (dry_run) {
		argv[argc++] = dry_run;
		/* This makes it refuse a file name among the words. */
		argv[argc++] = "-D";
	}
	kt_vec_each(word, &request->report_words)
		argv[argc++] = *word;

	posix_spawn_file_actions_init(&files);
	if (dry_run)
		posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawnp(&pid, program(), &files, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&files);
	free(argv);
	if (error)
		return kt_fail(error, "cannot run " PROGRAM ": %s", strerror(error));
	return waitpid(pid, status, 0) < 0 ? kt_fail_errno("cannot wait for " PROGRAM) : 0;
}

static int check_words(struct line *line)
{
	struct kt_out option = {};
	int status, err;

	kt_out_str(&option, "--dry-run=");
	err = probes_list_names(line, &option) ?:
	      run_program(&line->run, (char *)kt_out_string(&option), &status);
	kt_out_close(&option);
	if (err || !WIFEXITED(status) || WEXITSTATUS(status) != EXIT_USAGE)
		return err;
	line->failure_status = EXIT_USAGE;
	return kt_fail(EINVAL, "-D: " PROGRAM " does not accept these options");
}

int report_check(struct line *line)
{
	if (child_check_command(program()))
		return kt_fail(ENOENT, "%s, and it makes the report; install it, or use -o FILE",
			       kt_error());
	return line->run.report_words.n ? check_words(line) : 0;
}

int report_print(const struct run_request *request)
{
	int status, err = run_program(request, NULL, &status);

	/* A reader that has seen enough, such as head, is no failure. */
	if (err || !status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE))
		return err;
	return kt_fail(EIO, "the report failed; the records are still there for " PROGRAM);
}
