/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs of cycle counts and CLOCK_MONOTONIC, between which readers interpolate. */
#ifndef KT_CLOCK_H
#define KT_CLOCK_H

#include <linux/math64.h>
#include <linux/time64.h>
#include <ktracer.h>

#include "arch/arch.h"

/* Reads both clocks at one moment. It does not need kt_lock. */
struct kt_clock_pair kt_clock_read(void);

int kt_clock_init(void);

/* Keeps a pair for this moment. */
void kt_clock_note(void);
/* Shows the next reader a pair for this moment, without keeping it. */
void kt_clock_refresh(void);

extern struct kt_clock_scale {
	u32 mult, shift;
} kt_clock_scale;

/* By the nominal rate, and 0 if that is unknown. It calls nothing, so it suits the trace path. */
static __always_inline u64 kt_cycles_to_ns(u64 cycles)
{
	return mul_u64_u32_shr(cycles, kt_clock_scale.mult, kt_clock_scale.shift);
}

#endif
