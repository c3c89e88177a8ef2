// SPDX-License-Identifier: GPL-2.0-only
/*
 * getppid-loop [CALLS]: the best of five rounds of getppid(), as nanoseconds a
 * call and, if ktracer.ko is loaded, its hits a call in that round.
 */
#include <fcntl.h>
#include <ktracer.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS	5

static struct kt_cpu_status cpus[KT_MAX_CPUS];

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double hits_so_far(int fd)
{
	struct kt_status status = {
		.size = sizeof(status), .nr_cpus = KT_MAX_CPUS, .cpu_size = sizeof(cpus[0]),
		.cpus_ptr = (uintptr_t)cpus,
	};
	double hits = 0;

	if (fd < 0)
		return 0;
	if (ioctl(fd, KT_IOC_STATUS, &status)) {
		perror("getppid-loop: cannot read the hit counts");
		exit(1);
	}
	for (unsigned int i = 0; i < status.nr_cpus; i++)
		hits += (double)cpus[i].hits;
	return hits;
}

static double time_round(long calls)
{
	double start = now_ns();

	while (calls--)
		getppid();
	return now_ns() - start;
}

int main(int argc, char **argv)
{
	long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 50000;
	int fd = open(KT_DEVICE, O_RDONLY);
	double best_ns = 0, best_hits = 0;

	if (argc > 2 || calls <= 0) {
		fputs("usage: getppid-loop [CALLS]\n", stderr);
		return 2;
	}
	for (int round = 0; round < ROUNDS; round++) {
		/* Asking twice shows what asking itself adds to the count. */
		double first = hits_so_far(fd), before = hits_so_far(fd);
		double ns = time_round(calls);
		double hits = hits_so_far(fd) - before - (before - first);

		if (!round || ns < best_ns) {
			best_ns = ns;
			best_hits = hits;
		}
	}
	printf("%.3f %.6g\n", best_ns / (double)calls, best_hits / (double)calls);
	return 0;
}
