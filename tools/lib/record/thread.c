// SPDX-License-Identifier: GPL-2.0-only
/* Among hundreds of busy tasks, no nice value gets a reader its turn before the ring fills. */
#include "lib/record/thread.h"

#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

struct start {
	const char *name;
	void *(*run)(void *arg);
	void *arg;
};

static void *thread_main(void *data)
{
	struct start start = *(struct start *)data;

	free(data);
	setpriority(PRIO_PROCESS, gettid(), -20);
	pthread_setname_np(pthread_self(), start.name);
	return start.run(start.arg);
}

int kt_thread_start(pthread_t *thread, const char *name, enum kt_rank rank, void *(*run)(void *),
		    void *arg)
{
	struct sched_param param = { .sched_priority = rank };
	struct start *start = kt_alloc(sizeof(*start));
	pthread_attr_t attr;
	sigset_t all;
	int err;

	*start = (struct start){ name, run, arg };
	sigfillset(&all);
	pthread_attr_init(&attr);
	pthread_attr_setsigmask_np(&attr, &all);
	pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attr, SCHED_FIFO);
	pthread_attr_setschedparam(&attr, &param);
	err = pthread_create(thread, &attr, thread_main, start);
	if (err == EPERM) {
		pthread_attr_setinheritsched(&attr, PTHREAD_INHERIT_SCHED);
		err = pthread_create(thread, &attr, thread_main, start);
	}
	pthread_attr_destroy(&attr);
	if (!err)
		return 0;
	free(start);
	return kt_fail(err, "cannot start a thread to read the rings: %s", strerror(err));
}

void kt_thread_set_rank(pthread_t thread, enum kt_rank rank)
{
	struct sched_param param = { .sched_priority = rank };

	pthread_setschedparam(thread, rank == KT_RANK_SPARE ? SCHED_IDLE : SCHED_FIFO, &param);
}

bool kt_thread_is_realtime(pthread_t thread)
{
	struct sched_param param;
	int policy;

	return !pthread_getschedparam(thread, &policy, &param) && policy == SCHED_FIFO;
}

u64 kt_thread_cpu_ns(pthread_t thread)
{
	struct timespec used = {};
	clockid_t clock;

	if (!pthread_getcpuclockid(thread, &clock))
		clock_gettime(clock, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}
