/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs of cycle counts and CLOCK_MONOTONIC, between which readers interpolate. */
#ifndef KT_CLOCK_H
#define KT_CLOCK_H

#include <ktracer.h>

/* Both clocks, now. Needs no lock. */
struct kt_clock_pair kt_clock_read(void);

int kt_clock_init(void);
/* Called without kt_lock. */
void kt_clock_exit(void);

/* Keeps a pair for this moment. */
void kt_clock_note(void);
/* Keeps one now and then, for as long as tracing is on. */
void kt_clock_keep_noting(void);
/* Shows the next reader a pair for this moment, without keeping it. */
void kt_clock_refresh(void);

#endif
