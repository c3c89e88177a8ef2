/* SPDX-License-Identifier: GPL-2.0-only */
/* A row is an event with its place in the timeline, and with what earlier events tell about it. */
#ifndef KT_ROWS_ROW_H
#define KT_ROWS_ROW_H

#include "lib/rows/names.h"
#include "lib/trace/event.h"

enum kt_spin_kind {
	KT_SPIN_NONE,		/* this kernel cannot tell */
	KT_SPIN_BOUND,
	KT_SPIN_TRACKED,
};

/* Counts the entries and returns whose other half has not been seen. */
struct kt_orphans {
	u64 entries;		/* flagged KT_EVENTF_PAIRED */
	u64 returns;
	u64 forgotten;		/* entries given up for lack of room; their returns are orphans */
	bool any_return;	/* whether orphan or not */
};

/* The most calls that can wait for their returns at one time. */
#define KT_CALL_SLOTS	(1 << 18)

/* Settings may change within a trace, so it may name more counters than one record holds. */
#define KT_MAX_SHOWN_COUNTERS	(2 * KT_MAX_COUNTERS)

struct kt_counted {
	u32 known;		/* a bit for each value */
	u64 value[KT_MAX_SHOWN_COUNTERS];
};

struct kt_row {
	/* From the merge. */
	const struct kt_event *event;
	u64 seq;		/* position among its CPU's events */
	u64 zseq;		/* position in the timeline */
	u64 lost_before;	/* events that this CPU lost since its previous row */
	u64 prev_time;		/* of this CPU's previous event; 0 if none, or if it was lost */
	u32 cpu;
	bool has_parts;
	const struct kt_part *parts[KT_NR_PARTS];	/* by type; NULL if the event lacks it */

	/* The spinlock depth. It is an upper bound, unless the event lists its locks. */
	enum kt_spin_kind spin_kind;
	u32 spin_depth;

	/* From pairing.c and counters.c, which keep state from one event to the next. */
	bool paired;			/* a return whose entry was seen */
	bool timed;			/* such a return, whose @ns is known; only those add up */
	bool has_net;			/* a timed one, whose @net_ns and @self_ns are known */
	/* A number below KT_CALL_SLOTS that a paired entry and its return share. */
	u32 call_slot;
	u64 ns;				/* from the entry to the return */
	u64 net_ns;			/* that, less the cost of the records within it */
	u64 self_ns;			/* that, less the net times of callees and interrupts */
	/* From intervals.c: what a switch's task has done since its last, or NULL. */
	const struct kt_interval *interval;
	/* Of that interval, if it was off the CPU, or of a timed return's call. */
	bool has_off_cpu;
	u64 sleep_ns, wait_ns;
	/* From lock_waits.c. Both events of a wait have it, and so may the unlock that follows. */
	const struct kt_lock_wait *lock_wait;
	struct kt_orphans orphans;	/* up to and including this row */
	struct kt_counted counted, call_counted;	/* see counters.h */
};

/* A marker's text, which lies within the event. It is unknown for any other row. */
static inline struct kt_cell kt_row_mark(const struct kt_row *row)
{
	const struct kt_part *text = row->parts[KT_PART_TEXT];

	if (row->event->type != KT_EVENT_MARK || !text)
		return kt_cell_unknown();
	return kt_cell_bytes((const char *)text->value,
			     strnlen((const char *)text->value, text->count));
}

#endif
