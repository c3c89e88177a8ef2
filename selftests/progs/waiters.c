// SPDX-License-Identifier: GPL-2.0-only
/*
 * waiters pipes N: two processes pass a byte back and forth N times. Prints the
 * nanoseconds for each time that one of them left the CPU.
 *
 * waiters compete: three processes each work and nap in turn. Prints a line for each,
 * with its id and its nanoseconds running and waiting, by /proc/PID/schedstat.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COMPETITORS	3
#define TURNS		5
#define WORK_NS		5000000
#define NAP_NS		2000000

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static pid_t fork_or_die(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "cannot fork");
	return pid;
}

/* Returns how often the process left a CPU. */
static long reap(pid_t pid)
{
	struct rusage usage;

	if (wait4(pid, NULL, 0, &usage) != pid)
		err(1, "cannot wait for process %d", pid);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void pass_bytes(long rounds)
{
	int there[2], back[2];
	long long start;
	char byte = 0;
	pid_t child;

	/* Without preemption at wake-ups, every switch is a sleep. */
	if (sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){}) || pipe(there) || pipe(back))
		err(1, "cannot set up");
	child = fork_or_die();
	if (!child) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}
	start = now_ns();
	for (long i = 0; i < rounds; i++)
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			err(1, "cannot pass a byte");
	start = now_ns() - start;
	close(there[1]);
	printf("%.1f\n", (double)start / 2 / (double)reap(child));
}

static void work_and_nap(void)
{
	for (int turn = 0; turn < TURNS; turn++) {
		for (long long end = now_ns() + WORK_NS; now_ns() < end;)
			for (volatile int i = 0; i < 10000; i++)
				;
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	}
	_exit(0);
}

/* A zombie keeps its figures, and by then they are whole. */
static void print_times(pid_t pid)
{
	char path[64], line[128];
	siginfo_t info;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/schedstat", pid);
	file = waitid(P_PID, pid, &info, WEXITED | WNOWAIT) ? NULL : fopen(path, "r");
	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read %s", path);
	fclose(file);
	*strrchr(line, ' ') = '\0';
	printf("%d %s\n", pid, line);
	reap(pid);
}

static void compete(void)
{
	pid_t pids[COMPETITORS];

	for (int i = 0; i < COMPETITORS; i++) {
		pids[i] = fork_or_die();
		if (!pids[i])
			work_and_nap();
	}
	for (int i = 0; i < COMPETITORS; i++)
		print_times(pids[i]);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "pipes"))
		pass_bytes(strtol(argv[2], NULL, 10));
	else if (argc == 2 && !strcmp(argv[1], "compete"))
		compete();
	else
		errx(2, "usage: waiters pipes N | waiters compete");
	return 0;
}
