/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything about a trace but its records. */
#ifndef KT_TRACE_TRACE_H
#define KT_TRACE_TRACE_H

#include <ktracer.h>

#include "lib/sym/symtab.h"
#include "lib/trace/probes.h"
#include "lib/trace/types.h"

/* Where and when it was recorded. Strings are NUL-terminated, and empty if unknown. */
struct kt_origin {
	char host[72];
	char release[72];
	char version[72];
	char tool_version[24];
	char command[256];	/* the run's */
	s64 wall_offset_ns;	/* CLOCK_REALTIME less CLOCK_MONOTONIC; 0 if unknown */
};

/* A function that was on a user stack. The strings are the trace's, and never move. */
struct kt_user_symbol {
	char *object;		/* the path of its program or library */
	char *name;		/* empty: none is known, and offsets are the file's addresses */
};

/* Zero it to start. A stream's totals are those of its latest checkpoint. */
struct kt_trace {
	struct kt_origin origin;
	struct kt_info info;
	struct kt_config config;
	struct kt_symtab symtab;
	struct kt_types types;
	struct kt_probes probes;
	KT_VEC(struct kt_clock_pair) clock;	/* rising; only ever added to at the end */
	KT_VEC(struct kt_layout) layouts;	/* the same */
	KT_VEC(struct kt_user_symbol) user_symbols;	/* the same */

	/* Totals. */
	struct kt_status status;
	KT_VEC(struct kt_cpu_status) cpus;
	KT_VEC(struct kt_point) points;		/* by address */
	bool totals_final;			/* false: more may follow, or the file was cut */
};

void kt_trace_free(struct kt_trace *trace);

/* The counts of hits, records and losses, and the rings' bytes, added up over all CPUs. */
struct kt_cpu_status kt_trace_sum_cpus(const struct kt_trace *trace);

/* @argv ends with NULL. */
void kt_origin_set_command(struct kt_origin *origin, char * const *argv);

/* Whether @point left the list early. The points of a run's own list stayed until its end. */
static inline bool kt_point_gone(const struct kt_point *point)
{
	return point->state != KT_POINT_LISTED && point->state != KT_POINT_RUN_ENDED;
}

static inline bool kt_point_uses_kretprobe(const struct kt_point *point)
{
	return (point->flags & (KT_POINTF_RETURNS | KT_POINTF_WRAP)) == KT_POINTF_RETURNS;
}

static inline bool kt_point_may_use_kprobe(const struct kt_point *point)
{
	return (point->offset && !(point->flags & KT_POINTF_EVENT)) ||
	       point->flags & KT_POINTF_KPROBE || kt_point_uses_kretprobe(point);
}

/* Whether @point may have missed any number of hits because kprobes were switched off. */
static inline bool kt_point_silenced(const struct kt_trace *trace, const struct kt_point *point)
{
	return trace->status.flags & KT_STATUS_KPROBES_OFF && kt_point_may_use_kprobe(point);
}

/* Two orders of struct kt_point, for qsort(). */
int kt_point_by_address(const void *left, const void *right);
int kt_point_hottest_first(const void *left, const void *right);

/* These terminate the strings in untrusted structs, and return whether the counts are in range. */
bool kt_trace_check_setup(const struct kt_info *info, struct kt_config *config);
bool kt_trace_check_layout(struct kt_layout *layout);

/* Why the kernel of @info cannot track spinlocks, in words; NULL if it can. */
const char *kt_locks_obstacle(const struct kt_info *info);

/* Takes in one untrusted history entry of any type; repeats and unknown types are harmless. */
int kt_trace_add_history(struct kt_trace *trace, const struct kt_history *entry, size_t bytes);

const struct kt_layout *kt_trace_layout(const struct kt_trace *trace, u32 id);

/* Adds @pair at the end of ->clock, unless it would not rise. */
void kt_trace_add_clock(struct kt_trace *trace, struct kt_clock_pair pair);

/* These convert a time to CLOCK_MONOTONIC, and a number of cycles to nanoseconds. */
u64 kt_trace_mono_ns(const struct kt_trace *trace, u64 time);
u64 kt_trace_span_ns(const struct kt_trace *trace, u64 cycles);
/*
 * Returns the time before which more clock pairs cannot change a conversion. If it is not
 * 0, they cannot change the conversion of a span either.
 */
u64 kt_trace_clock_settled(const struct kt_trace *trace);
/* Whether tracing was off for a time between its first start and its end. */
bool kt_trace_was_paused(const struct kt_trace *trace);

#endif
