/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that do nothing. Each is traced as its name says, and only price.c calls them. */
#ifndef KT_COST_TARGET_H
#define KT_COST_TARGET_H

void kt_cost_unhooked(void *lock);
void kt_cost_hooked(void *lock);
void kt_cost_returning(void *lock);
void kt_cost_lock(void *lock);
void kt_cost_unlock(void *lock);

#endif
