/* SPDX-License-Identifier: GPL-2.0-only */
/* Perf counters that are read into every record. They run only while points are installed. */
#ifndef KT_COUNTERS_H
#define KT_COUNTERS_H

#include "session.h"

enum kt_counter_method {
	KT_COUNTER_LOAD,	/* a software event's count is always current */
	KT_COUNTER_CORE,	/* kt_pmu_read() */
	KT_COUNTER_CALL,	/* the clocks and the MSRs: pmu->read() */
};

struct kt_counter {
	struct perf_event *event;	/* NULL if this CPU cannot count it */
	u64 base;			/* counted before the CPU was last offline */
	enum kt_counter_method method;
};

/* One spell of counting, with a layout of its own: readings of two cannot be compared. */
struct kt_counters {
	u32 count;
	u32 layout_id;
	u64 pmu_mask;
	struct kt_counter __percpu *cpus;	/* @count for each */
	struct kt_layout *layout;
};

static __always_inline u32 kt_counters_bytes(const struct kt_counters *counters)
{
	return sizeof(struct kt_item) + counters->count * sizeof(u64);
}

/* Fills @values and gives an item's info. Any context, with interrupts off. */
u32 kt_counters_read(const struct kt_counters *counters, u64 *values);

/* Checks @config's counters, on the hardware if it can. Sets ->culprit on failure. */
int kt_counters_check(struct kt_session *session, struct kt_config *config);
/* Puts checked counters to work. Whatever the result, settle then on them or on the old ones. */
int kt_counters_try(struct kt_session *session, struct kt_config *config);
void kt_counters_settle(struct kt_session *session, const struct kt_config *config, bool keep);
void kt_counters_get(const struct kt_session *session, struct kt_config *config);

int kt_counters_start(struct kt_session *session);
void kt_counters_stop(struct kt_session *session);
/* Whether @cpu has lacked a counter, or lost one, since kt_counters_clear(). */
bool kt_counters_lost(const struct kt_session *session, unsigned int cpu);
void kt_counters_clear(struct kt_session *session);
/* Gives counters to CPUs that have come online. */
void kt_counters_revive(struct kt_session *session);

#endif
