/* SPDX-License-Identifier: GPL-2.0-only */
/* Measuring what the main session's trace path takes. */
#ifndef KT_PRICE_H
#define KT_PRICE_H

#include <linux/types.h>

enum kt_price {
	KT_PRICE_HIT,
	KT_PRICE_RETURN,	/* on top of the hit */
	KT_PRICE_LOCK,		/* a lock or an unlock */
	KT_NR_PRICES
};

int kt_price_init(void);
void kt_price_exit(void);

/* The site to hook and to put in each table, so that there is a hit to measure. */
unsigned long kt_price_site(void);

/* Whether the present settings and points give rise to @price. */
bool kt_price_applies(enum kt_price price);
/* In picoseconds; 0 if it cannot be measured, as when no CPU is recording. */
u32 kt_price_measure(enum kt_price price);

#endif
