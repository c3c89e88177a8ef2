// SPDX-License-Identifier: GPL-2.0-only
/* The main loop, which waits for the next tick, ptrace report or signal. */
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "tracer.h"

/* How long after attaching we look for threads once more. */
#define RESCAN_NS	(NSEC_PER_SEC / 20)
#define MAX_PAUSE_NS	(NSEC_PER_SEC / 10)
#define NEVER		(~0ULL)

static int open_signal_fd(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action;
	sigset_t set;
	int fd;

	/* If SIGCHLD were ignored, the kernel would not send it for ptrace stops. */
	signal(SIGCHLD, SIG_DFL);

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&set, endings[i]);
	if (options.pid)
		sigaddset(&set, SIGTSTP);
	fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (fd < 0)
		return kt_fail_errno("cannot wait for signals");

	sigaddset(&set, SIGTSTP);
	sigaddset(&set, SIGTTIN);
	sigaddset(&set, SIGTTOU);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

static bool told_to_end(int signal_fd)
{
	struct signalfd_siginfo info;

	while (read(signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGTSTP)
			kt_warn("not suspending, which would hold up process %d; Ctrl-C lets it go",
				options.pid);
		else if (info.ssi_signo != SIGCHLD)
			return true;
	}
	return false;
}

/*
 * Ctrl-Z reaches both the command and us, but the command gets its signal only
 * while we run. So ours stays pending until the command has stopped.
 */
static bool may_suspend(void)
{
	kt_vec_each(process, &tracees.processes)
		if ((*process)->first && (*process)->state != PROCESS_RELEASED)
			return options.command && (*process)->stopped;
	return options.command;
}

static void sleep_until(int signal_fd, u64 deadline_ns)
{
	struct pollfd signals = { .fd = signal_fd, .events = POLLIN };
	u64 now_ns = kt_now_ns(), left_ns = deadline_ns - KT_MIN(now_ns, deadline_ns);
	struct timespec left = { left_ns / NSEC_PER_SEC, left_ns % NSEC_PER_SEC };
	sigset_t mask;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	if (may_suspend()) {
		sigdelset(&mask, SIGTSTP);
		sigdelset(&mask, SIGTTIN);
		sigdelset(&mask, SIGTTOU);
	}
	ppoll(&signals, 1, deadline_ns == NEVER ? NULL : &left, &mask);
}

/*
 * Returns when the next tick is due. Ticks fall on multiples of the interval since
 * the first row. Each is followed by a pause as long as the tick took. If ticks ran
 * back to back, a stopped thread would wait through a whole one for every report
 * that is ahead of its own.
 */
static u64 tick_if_due(void)
{
	static u64 ticks, next_ns;
	u64 start_ns = rows_start_ns(), now_ns = kt_now_ns(), due, end_ns;

	if (!options.interval_ns || !start_ns)
		return NEVER;
	if (now_ns < next_ns)
		return next_ns;
	due = (now_ns - start_ns) / options.interval_ns;
	if (due > ticks)
		tracees_tick(due - ticks);
	ticks = due;
	end_ns = kt_now_ns();
	next_ns = KT_MAX(start_ns + (ticks + 1) * options.interval_ns,
			 end_ns + KT_MIN(end_ns - now_ns, MAX_PAUSE_NS));
	return next_ns;
}

int loop_run(void)
{
	u64 rescan_ns = options.pid ? kt_now_ns() + RESCAN_NS : NEVER;
	int signal_fd = open_signal_fd(), err = 0;

	if (signal_fd < 0)
		return signal_fd;
	while (!err && tracees.nr_tracked && !told_to_end(signal_fd)) {
		bool busy = stops_handle_next();
		u64 tick_ns = tick_if_due();

		if (!busy && kt_now_ns() >= rescan_ns) {
			target_attach_missed();
			rescan_ns = NEVER;
		}
		err = rows_flush();
		if (!busy && !err && tracees.nr_tracked)
			sleep_until(signal_fd, KT_MIN(tick_ns, rescan_ns));
	}
	close(signal_fd);
	err = rows_flush();
	/* A closed pipe only means that the reader has seen all that it wants. */
	return err == -EPIPE ? 0 : err;
}
