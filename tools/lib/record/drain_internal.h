/* SPDX-License-Identifier: GPL-2.0-only */
/* What drain.c, which keeps the shared state, and its threads in drain_reader.c share. */
#ifndef KT_RECORD_DRAIN_INTERNAL_H
#define KT_RECORD_DRAIN_INTERNAL_H

#include "lib/live/ring.h"
#include "lib/record/drain.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/*
 * Each ring has a thread, so that a busy CPU cannot starve another's ring. Rings
 * share threads beyond this number, and where their rate is known to be low.
 */
#define KT_DRAIN_MAX_READERS	64

/* The most that a reader takes from a ring in one pass, or holds before a flush. */
#define KT_DRAIN_STEP_BYTES	(1ULL << 20)

struct kt_drain_ring {
	struct kt_drain_ring *next;
	struct kt_ring_reader reader;
	void *map;
	struct kt_cpu_status cpu;
	u64 read_time;		/* no earlier record is still to be read */
	u64 unsaved_bytes;	/* read, but not yet flushed and consumed */
};

struct kt_drain_reader {
	struct kt_drain *drain;
	pthread_t thread;
	struct kt_drain_ring *_Atomic rings;	/* new ones join at the front */
	_Atomic u64 saved_time;			/* its earlier records are all flushed */
};

struct kt_drain {
	struct kt_device *dev;
	struct kt_writer *writer;
	struct kt_collector *collector;	/* or NULL */
	cpu_set_t allowed_cpus;		/* the caller's affinity */
	u64 margin;			/* the most cycles until a record becomes visible */
	u64 max_bytes_per_sec;		/* that one CPU can record; 0 if there is no bound */
	u32 rings_per_reader;

	_Atomic int error;		/* set once, after @message */
	_Atomic bool finishing;
	_Atomic u64 bytes;		/* given to the encoders so far */
	_Atomic u64 synced_time;	/* rings and history are known up to here */
	_Atomic u64 wanted_time;	/* a reader in the lead waits for all to save this far */
	_Atomic u32 nr_readers;
	struct kt_drain_reader readers[KT_DRAIN_MAX_READERS];

	pthread_mutex_t lock;		/* for the rest */
	struct kt_trace *trace;
	char message[1024];
	u64 history_version;
	u64 newest_time;		/* of all records read */
	u32 nr_rings;
	bool has_ring[KT_MAX_CPUS];
	struct kt_clock_pair measured;	/* the last pair that was read, not forecast */
	struct {
		_Atomic u64 bytes, ns;	/* when it began */
		u64 saved_time;		/* what was saved by then */
		u64 watermark;		/* the last that was written */
	} epoch;

	pthread_t checkpointer;
	bool has_checkpointer;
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

/* Learns of new rings, and writes the metadata that records up to @newest_time need. */
int kt_drain_sync(struct kt_drain *drain, u64 newest_time);
/* Unwinds the user stacks in a list of batches, and writes their symbols. */
int kt_drain_collect(struct kt_drain *drain, struct kt_batch **batches);
/* Returns false if the drain is finishing, which cuts the wait short. */
bool kt_drain_wait(struct kt_drain *drain, u64 ns);
/* No record earlier than this is still to be flushed, by any reader. */
u64 kt_drain_saved_time(const struct kt_drain *drain);
/* Writes a watermark, if one is due. */
int kt_drain_advance(struct kt_drain *drain);
/* Keeps this thread's kt_error() if it is the first. */
void kt_drain_fail(struct kt_drain *drain, int err);

void *kt_drain_reader_main(void *reader);

#endif
