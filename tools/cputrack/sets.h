/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each -c as the columns of a row, and the perf events behind them. Every code
 * of every term of every column has a slot, and a thread has a descriptor for each.
 */
#ifndef CPUTRACK_SETS_H
#define CPUTRACK_SETS_H

#include "options.h"

struct column {
	char heading[8];
	struct kt_perf_event_spec event;
	double factor;		/* if not 0, from the event's unit to the column's */
	u32 first_slot;
};

struct set {
	const char *text;
	KT_VEC(struct column) columns;
	u32 first_slot, end_slot;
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

/* @readings has one for each slot. */
enum kt_count_quality column_count(const struct column *column, const struct kt_counter_reading *readings,
				   u64 *count);

#endif
