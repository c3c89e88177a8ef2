/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Two functions that do nothing. The first is in every filter and table beside
 * the points, and only cost.c calls it.
 */
#ifndef KT_COST_TARGET_H
#define KT_COST_TARGET_H

void kt_cost_hooked(void);
void kt_cost_unhooked(void);

#endif
