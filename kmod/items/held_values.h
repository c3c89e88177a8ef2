/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the values of calls in progress until they return, as those are too large for a frame. */
#ifndef KT_HELD_VALUES_H
#define KT_HELD_VALUES_H

#include <ktracer.h>

#define KT_HELD_VALUES_BITS	12

/* Until this has succeeded, nothing is kept. The pool then stays until the module goes. */
int kt_held_values_prepare(void);
void kt_held_values_exit(void);

/* These two are for the trace path. A call is known by its task and its @entry_time. */

/* Keeps a copy of @item if there is room, and returns where to ask for it. */
u32 kt_held_values_put(const struct kt_item *item, u64 entry_time);
/* Frees the copy. Returns whether it was still there, and then copies it to @item if given. */
bool kt_held_values_take(u32 place, u64 entry_time, struct kt_item *item);

#endif
