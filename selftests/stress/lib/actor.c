// SPDX-License-Identifier: GPL-2.0-only
/* A storm's actors. They share one shuffled deck of actions, and run each in a child. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/abort.h"
#include "storm.h"

#define KILL_ONE_IN	4
#define EXIT_FAULT	3
#define EXIT_RUN_FAILED	125

static KT_VEC(u32) deck;

u32 actors_prepare(void)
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
	return deck.n;
}

/* What another actor can cause, by getting there first. */
static bool is_passing(int err)
{
	return err == -EBUSY || err == -ENOENT || err == -EEXIST || err == -ENOBUFS ||
	       err == -EAGAIN || err == -EADDRNOTAVAIL || err == -ENODEV;
}

static void perform(const struct storm_action *action, int errors_fd)
{
	struct kt_device dev;
	int err;

	setpgid(0, 0);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	dup2(errors_fd, STDERR_FILENO);
	if (action->command) {
		execl("/bin/sh", "sh", "-c", action->command, NULL);
		_exit(EXIT_FAULT);
	}
	err = kt_device_open(&dev, false) ?: action->call(&dev);
	if (err)
		fputs(kt_error(), stderr);
	_exit(!err ? EXIT_SUCCESS : is_passing(err) ? EXIT_FAILURE : EXIT_FAULT);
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

static void take_turn(u32 row)
{
	struct storm_score *score = (struct storm_score *)&storm->scores[row];
	const struct storm_action *action = &storm_actions[row];
	int errors_fd = memfd_create("errors", MFD_CLOEXEC);
	int timeout_ms = patience_ms(action), status;
	char errors[1024] = "";
	pid_t pid = fork();

	if (!pid)
		perform(action, errors_fd);
	if (pid < 0)
		test_abort("cannot fork: %m");
	status = reap(pid, timeout_ms);
	if (pread(errors_fd, errors, sizeof(errors) - 1, 0) < 0)
		test_abort("cannot read what '%s' said: %m", action->name);
	close(errors_fd);

	if (status == 128 + SIGKILL && timeout_ms >= 0) {
		__atomic_add_fetch(&score->killed, 1, __ATOMIC_RELAXED);
	} else if (strstr(errors, "damaged") ||
		   (status && status != EXIT_FAILURE && status != EXIT_RUN_FAILED)) {
		test_abort("'%s' ended with status %d: %s", action->name, status, errors);
	} else if (status) {
		__atomic_add_fetch(&score->refused, 1, __ATOMIC_RELAXED);
		snprintf(score->refusal, sizeof(score->refusal), "%.*s", (int)strcspn(errors, "\n"),
			 errors);
	} else {
		__atomic_add_fetch(&score->done, 1, __ATOMIC_RELAXED);
	}
}

void actor_main(int index __maybe_unused)
{
	while (!storm->stop_acting) {
		u32 turn = __atomic_fetch_add(&storm->turns, 1, __ATOMIC_RELAXED);

		/* A turn's choices depend on the seed alone, whichever actor takes it. */
		srandom(storm_setting("KT_SEED", 1) << 20 ^ turn);
		take_turn(deck.at[turn % deck.n]);
	}
}

void actors_report(void)
{
	printf("# %-24s %6s %6s %7s\n", "action", "done", "killed", "refused");
	for (u32 row = 0; storm_actions[row].name; row++) {
		const struct storm_score *score = (struct storm_score *)&storm->scores[row];

		if (score->done || score->killed || score->refused)
			printf("# %-24s %6u %6u %7u  %s\n", storm_actions[row].name, score->done,
			       score->killed, score->refused, score->refusal);
	}
}
