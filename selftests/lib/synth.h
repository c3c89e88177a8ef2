/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up traces, as sources. kt_file_save() turns one into a file for the commands. */
#ifndef KT_SELFTESTS_SYNTH_H
#define KT_SELFTESTS_SYNTH_H

#include "lib/trace/source.h"

/* An x86-64 kernel whose clock runs at 1 GHz: a time is also CLOCK_MONOTONIC in ns. */
#define SYNTH_TEXT		0xffffffff81000000ULL
#define SYNTH_FUNCTION_BYTES	0x100
#define SYNTH_CALL_OFFSET	0x15
#define SYNTH_PID		100

struct synth *synth_new(u32 nr_cpus);
/* For whatever the calls below do not set. */
struct kt_trace *synth_trace(struct synth *synth);
/* The address of this function of vmlinux, which is made up at first use. */
u64 synth_function(struct synth *synth, const char *name);

/* Each adds a record of task "synth", which may be changed until the next call. */
struct kt_event *synth_record(struct synth *synth, u32 cpu, u8 type, u64 time);
/* An entry, and a hit on @function's point. @caller may be NULL. */
struct kt_event *synth_call(struct synth *synth, u32 cpu, u64 time, const char *function,
			     const char *caller);
void synth_mark(struct synth *synth, u32 cpu, u64 time, const char *text);
/* Adds to the last record. */
void synth_part(struct synth *synth, u8 type, u8 count, u32 info, const void *data, size_t bytes);
/* Leaves a gap before @cpu's next record. */
void synth_lose(struct synth *synth, u32 cpu, u64 count);

/*
 * Ends the building. Batches come in the order that their records were added,
 * with true watermarks. kt_source_close() frees everything.
 */
struct kt_source *synth_source(struct synth *synth);

/* synth-load.c */

/* The next number of the sequence that *@state seeds. */
u64 synth_random(u64 *state);
/* @nr_records calls that look like a busy system's, made as they are read. */
struct kt_source *synth_workload(u64 seed, u32 nr_cpus, u64 nr_records);

#endif
