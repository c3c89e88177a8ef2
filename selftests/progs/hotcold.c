// SPDX-License-Identifier: GPL-2.0-only
/*
 * hotcold ROUNDS [thread|signal|deep]: a program whose profile is known. Three
 * quarters of its time are in hot(), called by hot_caller(), and one quarter in
 * cold(), called by cold_caller(). It prints the nanoseconds that this took.
 *
 * The word chooses where that runs: on a second thread, in a signal handler, or
 * below more frames than a sample holds.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define STEPS	10007
#define DEPTH	200

/* No inlining, cloning or tail call may hide a frame. */
#define own_frame	__attribute__((noinline, used))

static __always_inline void keep_frame(void)
{
	asm volatile("" : : : "memory");
}

static long rounds;

static __always_inline void spin(long steps)
{
	for (long i = 0; i < steps; i++)
		asm volatile("" : "+r"(i));
}

static own_frame void hot(void)
{
	spin(3 * STEPS);
}

static own_frame void cold(void)
{
	spin(STEPS);
}

static own_frame void hot_caller(void)
{
	hot();
	keep_frame();
}

static own_frame void cold_caller(void)
{
	cold();
	keep_frame();
}

static own_frame void *work(void *arg)
{
	for (long i = 0; i < rounds; i++) {
		hot_caller();
		cold_caller();
	}
	return arg;
}

static own_frame void handler(int signo)
{
	work(&signo);
	keep_frame();
}

static own_frame void descend(int depth) /* NOLINT(misc-no-recursion) */
{
	if (depth)
		descend(depth - 1);
	else
		work(NULL);
	keep_frame();
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	const char *place = argc > 2 ? argv[2] : "";
	long long start = now_ns();
	pthread_t thread;
	int err = 0;

	rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	if (!strcmp(place, "thread"))
		err = pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
	else if (!strcmp(place, "signal"))
		err = signal(SIGUSR1, handler) == SIG_ERR || raise(SIGUSR1);
	else if (!strcmp(place, "deep"))
		descend(DEPTH);
	else
		work(NULL);
	printf("%lld\n", now_ns() - start);
	return err;
}
