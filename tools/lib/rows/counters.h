/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of ktracer --pmu, as numbered columns of a trace. */
#ifndef KT_ROWS_COUNTERS_H
#define KT_ROWS_COUNTERS_H

#include "lib/rows/row.h"

/*
 * The name of counter @index, or NULL past the last. A trace has a counter for
 * each name in the settings that it was recorded under, KT_MAX_SHOWN_COUNTERS at most.
 */
const char *kt_counter_name(const struct kt_trace *trace, unsigned int index);

/* The index of the first counter for which @is returns true, or -1. */
int kt_counter_find(const struct kt_trace *trace, bool (*is)(const struct kt_perf_event *));

/* Each CPU's last readings, from which it fills in the rows' counts. It is released with free(). */
struct kt_counters *kt_counters_new(void);
void kt_counters_feed(struct kt_counters *counters, const struct kt_trace *trace,
		      struct kt_row *row);

/* What was counted between the CPU's previous record and this one. False if that is unknown. */
static inline bool kt_row_counter(const struct kt_row *row, unsigned int index, u64 *delta)
{
	*delta = row->counted.value[index];
	return row->counted.known >> index & 1;
}

/* On a return: what the call counted, callees included, while its task was on a CPU. */
static inline bool kt_row_call_counter(const struct kt_row *row, unsigned int index, u64 *count)
{
	*count = row->call_counted.value[index];
	return row->call_counted.known >> index & 1;
}

#endif
