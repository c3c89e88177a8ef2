/* SPDX-License-Identifier: GPL-2.0-only */
/* Driving kttest.ko, whose commands are in modules/README.md. */
#ifndef KT_SELFTESTS_TRUTH_H
#define KT_SELFTESTS_TRUTH_H

#include "lib/base/util.h"

#ifdef __x86_64__
#define KTTEST_HIGHEST_CONTEXT "nmi"
#else
#define KTTEST_HIGHEST_CONTEXT "irq"
#endif

#define GUEST_CPUS 4

struct report;

/* One line of the module's notes. */
struct truth {
	char line[1024];
};

/* Load the module unless it is loaded. Aborts the test on failure. */
void kttest_load(void);

/* Run one command in this thread, loading the module if need be. 0 or a negative errno. */
__printf(1, 2) int kttest(const char *fmt, ...);

/* Take the oldest unread note. This and the next two abort the test if there is none. */
void truth_read(struct truth *truth);
u64 truth_number(const struct truth *truth, const char *key);
/* Valid until the next call. */
const char *truth_text(const struct truth *truth, const char *key);

/* Abort the test unless the six arguments in @row are those of one call by kttest. */
void truth_check_args(const struct report *report, size_t row);

/* Keep this thread, and its future children, on one CPU. 0 or a negative errno. */
int pin_to_cpu(int cpu);

#endif
