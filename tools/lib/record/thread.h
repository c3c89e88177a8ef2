/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads of a drain, which either outrank the workload or take only what it leaves. */
#ifndef KT_RECORD_THREAD_H
#define KT_RECORD_THREAD_H

#include "lib/base/util.h"

enum kt_rank {
	KT_RANK_SPARE,		/* runs on CPUs that would otherwise be idle */
	KT_RANK_GUARD,
	KT_RANK_WRITER,
	KT_RANK_READER,
};

/*
 * Starts a thread that takes no signals, so a closed pipe comes back as EPIPE. Where
 * real-time scheduling is refused, it gets the lowest nice value whatever its @rank.
 * It cannot start as a spare one.
 */
int kt_thread_start(pthread_t *thread, const char *name, enum kt_rank rank, void *(*run)(void *),
		    void *arg);
/* Whether the thread was started as a real-time one. Only then may its rank be changed. */
bool kt_thread_is_realtime(pthread_t thread);
void kt_thread_set_rank(pthread_t thread, enum kt_rank rank);
/* The CPU time of a thread that has not ended. */
u64 kt_thread_cpu_ns(pthread_t thread);

#endif
