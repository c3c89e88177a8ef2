/* SPDX-License-Identifier: GPL-2.0-only */
/* One thread's counters. Nothing here stops the thread, and they can be read after its death. */
#ifndef CPUTRACK_COUNTERS_H
#define CPUTRACK_COUNTERS_H

#include "sets.h"

/* Counts so far, of a thread or a process. */
struct tally {
	struct kt_counter_reading *slots;
	u32 nr_sets;		/* how many have had a turn */
};

void tally_init(struct tally *tally);
void tally_free(struct tally *tally);
void tally_add(struct tally *sum, const struct tally *more);

struct counters {
	int *fds;		/* for each slot; NULL while closed */
	u32 set;		/* the one that is counting */
	struct tally total;	/* as last read */
	struct tally closed;	/* the part of it from earlier descriptors */
	struct tally ticked;	/* the part of it that ticks have shown */
};

void counters_init(struct counters *counters);
void counters_free(struct counters *counters);

/* Counting goes on from the totals so far. ESRCH if the thread is dying. */
int counters_open(struct counters *counters, pid_t tid);
/* Brings the totals up to date first. */
int counters_close(struct counters *counters);

/* Gives the next set its turn, and puts the counts of the turn that ends in @delta. */
int counters_tick(struct counters *counters, struct kt_counter_reading *delta);

#endif
