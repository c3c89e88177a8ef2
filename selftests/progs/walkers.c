// SPDX-License-Identifier: GPL-2.0-only
/*
 * walkers parallel|serial SECONDS: keeps a thread busy for each CPU. In the
 * serial case each holds one lock while it works, so they take turns.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEPS	1000000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool done;
static atomic_int walking;
static bool serial;

static void *walk(void *arg)
{
	pthread_setname_np(pthread_self(), "walker");
	walking++;
	while (!done) {
		if (serial)
			pthread_mutex_lock(&lock);
		for (long i = 0; i < STEPS; i++)
			asm volatile("" : "+r"(i));
		if (serial)
			pthread_mutex_unlock(&lock);
	}
	return arg;
}

/* Each on a CPU of its own, so that the result does not hang on the load balancer. */
static int start(pthread_t *thread, int cpu)
{
	cpu_set_t only = {};

	CPU_SET(cpu, &only);
	return pthread_create(thread, NULL, walk, NULL) ?:
	       pthread_setaffinity_np(*thread, sizeof(only), &only);
}

int main(int argc, char **argv)
{
	static pthread_t threads[CPU_SETSIZE];
	cpu_set_t allowed;
	int count = 0;

	if (argc != 3 || sched_getaffinity(0, sizeof(allowed), &allowed))
		return 2;
	serial = !strcmp(argv[1], "serial");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && start(&threads[count++], cpu))
			return 1;
	while (walking < count)
		usleep(1000);
	usleep((useconds_t)(strtod(argv[2], NULL) * 1e6));
	done = true;
	while (count)
		pthread_join(threads[--count], NULL);
	return 0;
}
