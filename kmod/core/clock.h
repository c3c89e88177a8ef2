/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs of cycle counts and CLOCK_MONOTONIC, between which readers interpolate. */
#ifndef KT_CLOCK_H
#define KT_CLOCK_H

#include <ktracer.h>

/* Reads both clocks at one moment. It does not need kt_lock. */
struct kt_clock_pair kt_clock_read(void);

int kt_clock_init(void);

/* Keeps a pair for this moment. */
void kt_clock_note(void);
/* Shows the next reader a pair for this moment, without keeping it. */
void kt_clock_refresh(void);

#endif
