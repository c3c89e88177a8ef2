/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of wrapped calls share. These abort the test if the module refuses. */
#ifndef KT_SELFTESTS_WRAPPING_H
#define KT_SELFTESTS_WRAPPING_H

#include "lib/direct.h"

#define WRAPPED		(KT_POINTF_RETURNS | KT_POINTF_WRAP)
#define ROOT		(WRAPPED | KT_POINTF_GRAPH)

/* Loads the landing module, and opens the device on an empty tracer that leaves no task out. */
void wrapping_open(struct kt_device *dev);
/* Adds each of the functions in @names, which have spaces between them. */
void points_add(struct kt_device *dev, u32 flags, const char *names);
/* Starts tracing, with empty rings. */
void tracing_restart(struct kt_device *dev);
u64 missed_returns(struct kt_device *dev);

/* Returns once a new process sleeps in kttest's "park". */
pid_t child_park(void);
/* Wakes it, and returns whether its calls came back whole. */
bool child_unpark(pid_t child);

#endif
