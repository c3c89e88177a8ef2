// SPDX-License-Identifier: GPL-2.0-only
/*
 * ring-write WRITERS: nanoseconds of CPU time for one plain record, through the
 * module's own ring code. Each writer has a CPU and a ring of the default size.
 * The figure is the slowest writer's, in the best of several rounds.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

#include "lib/native_ring.h"

#define MAX_WRITERS	64
#define ROUNDS		40
#define RECORDS		1000000

static pthread_barrier_t together;

static struct writer {
	pthread_t thread;
	cpu_set_t cpu;
	double ns[ROUNDS];
} writers[MAX_WRITERS];

static double thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Fills every field from memory, as the trace path does from the task and the registers. */
static __attribute__((noinline)) void write_record(struct kt_ring_head *ring,
						   const struct kt_record *from)
{
	const size_t start = offsetof(struct kt_record, tid);
	struct kt_claim claim;

	if (!kt_ring_try_reserve(ring, sizeof(*from), &claim) &&
	    !kt_ring_reserve(ring, sizeof(*from), false, &claim))
		abort();
	claim.rec->size = sizeof(*from);
	claim.rec->type = KT_REC_ENTRY;
	claim.rec->flags = 0;
#pragma GCC unroll 16
	for (size_t at = start; at < sizeof(*from); at += sizeof(u64)) {
		memcpy((char *)claim.rec + at, (const char *)from + at, sizeof(u64));
		/* The kernel has no vector registers to merge these in. */
		barrier();
	}
	kt_ring_commit(ring, &claim);
}

static void *write_rounds(void *arg)
{
	struct writer *writer = arg;
	struct kt_record from = {};
	struct kt_ring_head *ring;

	if (sched_setaffinity(0, sizeof(writer->cpu), &writer->cpu))
		abort();
	ring = native_ring_new(NATIVE_DEFAULT_BLOCKS, false);
	for (int round = 0; round < ROUNDS; round++) {
		double start;

		pthread_barrier_wait(&together);
		start = thread_ns();
		for (from.ip = 0; from.ip < RECORDS; from.ip++)
			write_record(ring, &from);
		writer->ns[round] = (thread_ns() - start) / RECORDS;
	}
	if (ring->commits != (u64)ROUNDS * RECORDS)
		abort();
	free(ring);
	return NULL;
}

int main(int argc, char **argv)
{
	double best = 1e9;
	cpu_set_t allowed;
	u64 count;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	if (argc != 2 || !kt_parse_u64(argv[1], &count) || !count || count > MAX_WRITERS ||
	    count > CPU_COUNT(&allowed)) {
		kt_warn("usage: ring-write WRITERS, with a CPU for each");
		return 2;
	}
	pthread_barrier_init(&together, NULL, count);
	for (u64 i = 0, cpu = 0; i < count; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_SET(cpu, &writers[i].cpu);
		if (pthread_create(&writers[i].thread, NULL, write_rounds, &writers[i]))
			abort();
		i++;
	}
	for (u64 i = 0; i < count; i++)
		pthread_join(writers[i].thread, NULL);

	for (int round = 0; round < ROUNDS; round++) {
		double slowest = 0;

		for (u64 i = 0; i < count; i++)
			slowest = KT_MAX(slowest, writers[i].ns[round]);
		best = KT_MIN(best, slowest);
	}
	printf("%.2f\n", best);
	return 0;
}
