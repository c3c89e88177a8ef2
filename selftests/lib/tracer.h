/* SPDX-License-Identifier: GPL-2.0-only */
/* Running ktracer from a C test, and reading its counts. A failure aborts the test. */
#ifndef KT_SELFTESTS_TRACER_H
#define KT_SELFTESTS_TRACER_H

#include "lib/base/util.h"

#define ALL_CPUS (-1)

struct counts {
	u64 rings;		/* how many were summed */
	u64 hits;
	u64 records;
	u64 kept;
	u64 streamed;
	u64 overwritten;
	u64 dropped;
};

/* Run "ktracer OPTIONS". Its output is valid until the next call of any of these. */
__printf(1, 2) const char *tracer(const char *options_fmt, ...);

/* Hides BTF from this process and its commands, so that every return takes a kretprobe. */
void tracer_use_kretprobes(void);

/* From "ktracer -t --json". Also aborts unless every ring's records are accounted for. */
struct counts tracer_counts(int cpu);

/* The hits of a point in @list, from "ktracer --list --json", or -1. @module may be NULL. */
s64 listed_hits(const char *list, const char *function, const char *module);

/* How many functions ftrace has patched, for any of its users, but for the module's own. */
size_t patched_functions(void);

#endif
