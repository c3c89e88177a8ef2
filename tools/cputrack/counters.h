/* SPDX-License-Identifier: GPL-2.0-only */
/* One thread's counters. They can be read without stopping the thread, and after its death. */
#ifndef CPUTRACK_COUNTERS_H
#define CPUTRACK_COUNTERS_H

#include "sets.h"

/* The counts so far of a thread or a process, with a reading for each slot. */
struct totals {
	struct kt_counter_reading *slots;
	u32 nr_sets;		/* how many sets have had a turn */
};

void totals_init(struct totals *totals);
void totals_free(struct totals *totals);
void totals_add(struct totals *sum, const struct totals *more);

struct counters {
	int *fds;		/* for each slot; NULL while closed */
	u32 set;		/* the set that is counting now */
	struct totals total;	/* as last read */
	struct totals closed;	/* the part of @total from earlier descriptors */
	struct totals ticked;	/* the part of @total that ticks have shown */
};

void counters_init(struct counters *counters);
void counters_free(struct counters *counters);

/* Counting continues from the totals so far. Fails with ESRCH if the thread is dying. */
int counters_open(struct counters *counters, pid_t tid);
/* Reads the final totals, and then closes the descriptors. */
int counters_close(struct counters *counters);

/* Gives the next set its turn, and puts the counts of the turn that ends in @delta. */
int counters_tick(struct counters *counters, struct kt_counter_reading *delta);

#endif
