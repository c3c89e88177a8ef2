// SPDX-License-Identifier: GPL-2.0-only
/* A storm's actors. They share one shuffled deck of actions, and run each in a child. */
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/abort.h"
#include "storm.h"

#define KILL_ONE_IN	4
#define MAX_TRIES	100	/* for each completion that is required */
#define EXIT_FAULT	3
#define EXIT_RUN_FAILED	125

static KT_VEC(u32) deck;

void actors_prepare(void)
{
	for (u32 row = 0; storm_actions[row].name; row++) {
		if (storm_actions[row].flags & storm->plan.without)
			continue;
		for (u32 i = 0; i < storm_actions[row].weight; i++) {
			u32 place = storm_random(deck.n + 1);

			kt_vec_push(&deck);
			deck.at[deck.n - 1] = deck.at[place];
			deck.at[place] = row;
		}
	}
}

static bool matches(const char *pattern, const char *text)
{
	regex_t regex;
	bool found;

	if (!pattern)
		return false;
	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE))
		test_abort("'%s' is not a regular expression", pattern);
	found = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	return found;
}

static void perform(const struct storm_action *action, int errors_fd)
{
	struct kt_device dev;
	int err;

	setpgid(0, 0);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	dup2(errors_fd, STDERR_FILENO);
	if (action->command) {
		execl("/bin/bash", "bash", "-o", "pipefail", "-c", action->command, NULL);
		_exit(EXIT_FAULT);
	}
	err = kt_device_open(&dev, false) ?: action->call(&dev);
	if (err)
		fputs(kt_error(), stderr);
	_exit(err ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* Short waits are as likely as long ones, to catch every stage of an action. */
static int patience_ms(const struct storm_action *action)
{
	if (action->flags & SPARED || storm_random(KILL_ONE_IN))
		return -1;
	return (int)storm_random(2U << storm_random(action->flags & SLOW ? 14 : 10));
}

static int reap(pid_t pid, int timeout_ms)
{
	struct pollfd end = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };
	int status;

	setpgid(pid, pid);
	poll(&end, 1, timeout_ms);
	kill(-pid, SIGKILL);
	close(end.fd);
	if (waitpid(pid, &status, 0) != pid)
		test_abort("cannot wait for an action: %m");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns the counter in @score that an action which ended in this way belongs in. */
static u32 *judge(const struct storm_action *action, struct storm_score *score, int status,
		  const char *errors)
{
	bool error = status == EXIT_FAILURE || status == EXIT_RUN_FAILED;

	if (!strstr(errors, "damaged")) {
		if (!status || (error && matches(action->intended_error, errors)))
			return &score->done;
		if (error && matches(action->refusals, errors)) {
			snprintf(score->refusal, sizeof(score->refusal), "%.*s",
				 (int)strcspn(errors, "\n"), errors);
			return &score->refused;
		}
	}
	printf("# '%s' ended with status %d: %s\n", action->name, status, errors);
	return &score->failed;
}

static void take_turn(u32 row)
{
	struct storm_score *score = (struct storm_score *)&storm->scores[row];
	const struct storm_action *action = &storm_actions[row];
	int errors_fd = memfd_create("errors", MFD_CLOEXEC);
	int timeout_ms = patience_ms(action), status;
	char errors[4096] = "";
	pid_t pid = fork();

	if (!pid)
		perform(action, errors_fd);
	if (pid < 0)
		test_abort("cannot fork: %m");
	status = reap(pid, timeout_ms);
	if (pread(errors_fd, errors, sizeof(errors) - 1, 0) < 0)
		test_abort("cannot read what '%s' said: %m", action->name);
	close(errors_fd);

	if (status == 128 + SIGKILL && timeout_ms >= 0)
		__atomic_add_fetch(&score->killed, 1, __ATOMIC_RELAXED);
	else
		__atomic_add_fetch(judge(action, score, status, errors), 1, __ATOMIC_RELAXED);
}

static bool needs_a_turn(u32 row)
{
	const volatile struct storm_score *score = &storm->scores[row];
	u32 wanted = storm->plan.completions;

	return score->done < wanted && !score->failed &&
	       score->killed + score->refused < wanted * MAX_TRIES;
}

bool actors_finished(void)
{
	kt_vec_each(row, &deck)
		if (needs_a_turn(*row))
			return false;
	return true;
}

void actors_print_progress(void)
{
	printf("# after %u turns, still to complete:", storm->turns);
	for (u32 row = 0; storm_actions[row].name; row++)
		if (!(storm_actions[row].flags & storm->plan.without) && needs_a_turn(row))
			printf(" '%s'", storm_actions[row].name);
	putchar('\n');
}

void actor_main(int index __maybe_unused)
{
	while (!storm->stop_acting) {
		u32 turn = __atomic_fetch_add(&storm->turns, 1, __ATOMIC_RELAXED);
		u32 row = deck.at[turn % deck.n];

		/* A turn's choices depend on the seed alone, whichever actor takes it. */
		srandom(storm_setting("KT_SEED", 1) << 20 ^ turn);
		if (!storm->overtime || needs_a_turn(row) || storm_actions[row].flags & RESTORES)
			take_turn(row);
	}
}

bool actors_report(void)
{
	bool ok = true;

	printf("# %-24s %6s %6s %6s %7s\n", "action", "done", "killed", "failed", "refused");
	for (u32 row = 0; storm_actions[row].name; row++) {
		const struct storm_score *score = (struct storm_score *)&storm->scores[row];
		bool too_few = score->done < storm->plan.completions;

		if (storm_actions[row].flags & storm->plan.without)
			continue;
		printf("# %-24s %6u %6u %6u %7u  %s%s\n", storm_actions[row].name, score->done,
		       score->killed, score->failed, score->refused, too_few ? "TOO FEW " : "",
		       score->refusal);
		ok &= !too_few && !score->failed;
	}
	return ok;
}
