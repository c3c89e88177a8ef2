/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the two events of a wait for a lock, and works out who waited for what. */
#ifndef KT_ROWS_LOCK_WAITS_H
#define KT_ROWS_LOCK_WAITS_H

#include "lib/rows/lock_code.h"
#include "lib/rows/merge.h"

/* What kt_row.lock_wait tells of a wait, of its end, or of the unlock that follows one. */
struct kt_lock_wait {
	u64 address;		/* of the lock that the caller named */
	const char *member;	/* what the lock is in its object, or NULL */
	u32 member_offset;
	enum kt_lock_kind kind;
	u32 mode;		/* KT_WAITF_READ, KT_WAITF_WRITE or 0 */
	bool inner;		/* it is for a part of a lock, within the wait for the whole */
	bool timed;		/* it has ended, and both times are known */
	u64 begin, end;
};

struct kt_lock_waits *kt_lock_waits_new(struct kt_names *names, const struct kt_merge *merge);
void kt_lock_waits_free(struct kt_lock_waits *waits);

/*
 * Sets @row->lock_wait, and must see every row from the first wait on. In the events of a wait
 * it also sets the caller that asked for the lock, and the locking function that it called.
 */
void kt_lock_waits_feed(struct kt_lock_waits *waits, struct kt_row *row);

/* How long a wait took, from its end. False for other rows, and if that is unknown. */
static inline bool kt_row_lock_waited(const struct kt_row *row, u64 *cycles)
{
	if (row->event->type != KT_EVENT_WAITED || !row->lock_wait->timed)
		return false;
	*cycles = row->lock_wait->end - row->lock_wait->begin;
	return true;
}

/* As kt_event_hold(), but without the wait if that was recorded. */
static inline bool kt_row_hold(const struct kt_row *row, u64 *cycles)
{
	if (!kt_event_hold(row->event, cycles))
		return false;
	if (row->lock_wait)
		*cycles = row->event->time - row->lock_wait->end;
	return true;
}

#endif
