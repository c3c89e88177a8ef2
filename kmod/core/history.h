/* SPDX-License-Identifier: GPL-2.0-only */
/* Bounded storage, outside the rings, for what a later reader needs to know. */
#ifndef KT_HISTORY_H
#define KT_HISTORY_H

#include <ktracer_crash.h>

/* Returns a zeroed entry with its head filled in, or counts a loss and returns NULL. */
void *kt_history_add(enum kt_history_type type, size_t fixed_size, size_t bytes);

/* The same, for an empty layout. Globals and counters each keep one of their own. */
struct kt_layout *kt_history_add_layout(void);

/* Tells readers that an entry has changed. */
void kt_history_touch(void);

/* The entry describes only the past now. It goes at the next pruning, or to make room. */
void kt_history_retire(struct kt_history *entry);

/* Frees the retired entries, unless some reader holds the history. */
void kt_history_prune(void);
void kt_history_hold(bool hold);
void kt_history_exit(void);

/* Only this one does not need kt_lock. */
u64 kt_history_version(void);
void kt_history_locate(struct kt_crash_state *state);
void kt_history_status(struct kt_status *status);
int kt_history_get(const struct kt_history_req *req);

#endif
