/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the copies of user stacks in a KT_RUN_COLLECT run's samples into
 * addresses and names, and names the BPF code that is loaded meanwhile.
 * Several threads may share a collector.
 */
#ifndef KT_RECORD_COLLECTOR_H
#define KT_RECORD_COLLECTOR_H

#include "lib/trace/source.h"

struct kt_collector;

/*
 * Call it before the run, whose forked command is @command, or 0. *@collector is
 * set to NULL if none of @trace's samplers takes stacks.
 */
int kt_collector_open(const struct kt_trace *trace, pid_t command, struct kt_collector **collector);
/* Warns if names may be wrong. @collector may be NULL. */
void kt_collector_close(struct kt_collector *collector);

/*
 * Catches up with changes to the processes. Call it between finding samples and unwinding
 * them, and in any case a few times a second.
 */
void kt_collector_read_mappings(struct kt_collector *collector);
/* Copies @sample with its stack unwound, which may add KT_SAMPLE_GROWTH bytes. */
void kt_collector_unwind(struct kt_collector *collector, struct kt_event *to,
			 const struct kt_event *sample);
/* Moves new BPF code, and the symbols that samples have newly used, to @trace. False if none. */
bool kt_collector_publish(struct kt_collector *collector, struct kt_trace *trace);
/* No sample from before this time of CLOCK_MONOTONIC is still to come. */
void kt_collector_forget(struct kt_collector *collector, u64 mono_ns);

/* Makes @source, which holds the run's records, unwind them. Close it before @collector. */
void kt_collector_attach(struct kt_collector *collector, struct kt_source *source);

#endif
