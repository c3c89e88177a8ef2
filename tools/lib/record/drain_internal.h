/* SPDX-License-Identifier: GPL-2.0-only */
/* What drain.c, which keeps the shared state, and its threads in drain_reader.c share. */
#ifndef KT_RECORD_DRAIN_INTERNAL_H
#define KT_RECORD_DRAIN_INTERNAL_H

#include "lib/live/transcode.h"
#include "lib/record/drain.h"
#include "lib/record/thread.h"

#include <semaphore.h>
#include <stdatomic.h>

#define KT_DRAIN_MAX_HELPERS	32

struct kt_drain_ring {
	struct kt_drain *drain;
	void *map;
	struct kt_cpu_status cpu;
	u64 visited_ns;			/* when its reader last had the lock */

	_Atomic u64 saved_time;		/* its earlier records are all in the spool */

	pthread_mutex_t lock;		/* for the rest */
	struct kt_ring_reader reader;
	struct kt_transcoder *coder;
	u64 spooled, ticket;		/* the records before this index are in the spool */
	u64 waiting_ns;			/* when later ones were first seen, or 0 */
	u64 waiting_bytes;		/* the drain's ->bytes then */
	bool mappings_read;		/* since the records in hand were found */
};

/* Reads ->rings_per_reader rings, from @first on. */
struct kt_drain_reader {
	struct kt_drain *drain;
	pthread_t thread;
	u32 first;

	pthread_t guard;
	_Atomic bool has_guard;
	sem_t alarm;			/* wakes the guard */
	_Atomic bool hurrying;		/* its ring is filling, and it is seeing to that */
};

struct kt_drain {
	struct kt_device *dev;
	struct kt_writer *writer;
	struct kt_spool *spool;
	struct kt_collector *collector;	/* or NULL */
	cpu_set_t allowed_cpus[KT_MAX_CPUS / CPU_SETSIZE];	/* the caller's affinity */
	u64 margin;			/* the most cycles until a record becomes visible */
	u64 max_bytes_per_sec;		/* that one CPU can record; 0 if there is no bound */
	u64 chunk_bytes;		/* of events, at most */
	u32 rings_per_reader;

	_Atomic int error;		/* set once, after @message */
	_Atomic bool finishing;
	_Atomic u32 hit_ps;		/* as in kt_status */
	_Atomic u64 bytes;		/* of the events that have gone to the spool */
	_Atomic u64 read_ns;		/* the CPU time that readers spent on records */
	_Atomic u64 synced_time;	/* rings and history are known up to here */
	/* These three lists only grow, and each count follows its element. */
	_Atomic u32 nr_rings, nr_readers, nr_helpers;
	struct kt_drain_ring *rings[KT_MAX_CPUS];
	struct kt_drain_reader readers[KT_MAX_CPUS];
	pthread_t helpers[KT_DRAIN_MAX_HELPERS];

	pthread_mutex_t lock;		/* for the rest; it nests inside a ring's */
	struct kt_trace *trace;
	char message[1024];
	u64 history_version;
	u64 newest_time;		/* of all records read */
	bool has_ring[KT_MAX_CPUS];
	struct kt_clock_pair measured;	/* the last pair that was read, not forecast */
	struct {
		_Atomic u64 bytes, ns;	/* when it began */
		u64 saved_time;		/* what was saved by then */
		u64 watermark;		/* the last that was written */
	} epoch;

	pthread_t checkpointer;
	bool has_checkpointer;
	u64 checkpoint_ns;		/* the CPU time that the last one took */
	sem_t finish;			/* posted to end kt_drain_wait() */
};

/* The clock of the records. */
static inline u64 kt_cycles(void)
{
#if defined(__x86_64__)
	u64 cycles = __builtin_ia32_rdtsc();

	__builtin_ia32_lfence();
#elif defined(__aarch64__)
	u64 cycles;

	asm volatile("mrs %0, cntvct_el0; isb" : "=r"(cycles) : : "memory");
#endif
	return cycles;
}

/* Tells the CPU, or its hypervisor, that this thread only waits for another. */
static inline void kt_cpu_relax(void)
{
#if defined(__x86_64__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	asm volatile("yield");
#endif
}

/* Learns of new rings, and writes the metadata that records up to @newest_time need. */
int kt_drain_sync(struct kt_drain *drain, u64 newest_time);
/* Returns false if the drain is finishing, which cuts the wait short. */
bool kt_drain_wait(struct kt_drain *drain, u64 ns);
/* Writes a watermark, if one is due. */
int kt_drain_advance(struct kt_drain *drain);
/* Keeps this thread's kt_error() if it is the first. */
void kt_drain_fail(struct kt_drain *drain, int err);

/* drain_reader.c */
kt_rewrite_fn kt_drain_unwind;
void *kt_drain_reader_main(void *reader);
void *kt_drain_guard_main(void *reader);
void *kt_drain_helper_main(void *drain);

#endif
