/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each -c option is a set: the columns of a row, and the perf events behind them.
 * A slot is one event on one kind of core, and a thread has a descriptor for each slot.
 */
#ifndef CPUTRACK_SETS_H
#define CPUTRACK_SETS_H

#include "lib/pmu/counter.h"
#include "options.h"

struct column {
	char heading[8];
	struct kt_perf_event_spec event;
	double factor;		/* if not 0, converts the event's unit to the column's */
	u32 first_slot;
	u32 slots_per_term;
	u32 missing_kinds;	/* a bit for each kind of core that lacks the event */
};

struct set {
	const char *text;
	KT_VEC(struct column) columns;
	u32 first_slot, end_slot;
	/* For each kind of core that some column lacks, the slot that times the thread there. */
	u32 stand_in_slot[KT_MAX_CORE_KINDS];
};

struct slot {
	const struct kt_perf_event *event;
	u32 code;
};

struct sets {
	KT_VEC(struct set) sets;
	KT_VEC(struct slot) slots;
};

extern struct sets layout;

/* Fills @layout from the options, and tries every set on this process. */
int sets_init(void);

/* @readings has one element for each slot. Returns KT_COUNT_* flags. */
u32 column_count(const struct set *set, const struct column *column,
		 const struct kt_counter_reading *readings, u64 *count);

#endif
