// SPDX-License-Identifier: GPL-2.0-only
/*
 * mmap-threads [SLEEPS]: three threads map, fill and unmap memory until they have slept that
 * often (100), which they do only when they wait for each other.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#define NR_THREADS	3
#define BYTES		(1 << 20)
#define MAX_SECONDS	30

static long wanted = 100;

static void *work(void *unused)
{
	time_t end = time(NULL) + MAX_SECONDS;
	struct rusage usage;

	do {
		void *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		if (memory == MAP_FAILED || munmap(memory, BYTES) || getrusage(RUSAGE_SELF, &usage))
			err(1, "cannot map and unmap memory");
	} while (usage.ru_nvcsw < wanted && time(NULL) < end);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[NR_THREADS];

	if (argc > 1)
		wanted = strtol(argv[1], NULL, 10);
	for (int i = 0; i < NR_THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			errx(1, "cannot start a thread");
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
