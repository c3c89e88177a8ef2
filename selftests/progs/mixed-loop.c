// SPDX-License-Identifier: GPL-2.0-only
/*
 * mixed-loop BATCHES: a loop of file, pipe and mmap calls, in the working folder.
 * Prints the nanoseconds that each batch took, and calls times() once in each.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS		500
#define FILE_NAME	"mixed-loop.data"
#define MAP_BYTES	4096

static void check(int ok, const char *what)
{
	if (!ok) {
		perror(what);
		exit(1);
	}
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void one_round(const int ends[2])
{
	int fd = open(FILE_NAME, O_RDWR | O_CREAT, 0600);
	char data[64] = {}, *map;
	struct stat st;

	check(fd >= 0, FILE_NAME);
	check(write(fd, data, sizeof(data)) > 0 && pread(fd, data, sizeof(data), 0) > 0 &&
	      !fstat(fd, &st) && !close(fd), FILE_NAME);
	check(write(ends[1], data, sizeof(data)) > 0 && read(ends[0], data, sizeof(data)) > 0,
	      "pipe");
	map = mmap(NULL, MAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	check(map != MAP_FAILED, "mmap");
	*(volatile char *)map = 1;
	check(!munmap(map, MAP_BYTES), "munmap");
}

int main(int argc, char **argv)
{
	long batches = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	struct tms used;
	int ends[2];

	if (batches <= 0) {
		fputs("usage: mixed-loop BATCHES\n", stderr);
		return 2;
	}
	check(!pipe(ends), "pipe");
	while (batches--) {
		long long start = now_ns();

		for (int round = 0; round < ROUNDS; round++)
			one_round(ends);
		times(&used);
		printf("%lld\n", now_ns() - start);
	}
	check(!unlink(FILE_NAME), FILE_NAME);
	return 0;
}
