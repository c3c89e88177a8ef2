/* SPDX-License-Identifier: GPL-2.0-only */
/* A record in its place in the timeline, with what earlier records tell about it. */
#ifndef KT_ROWS_ROW_H
#define KT_ROWS_ROW_H

#include "lib/out/cell.h"
#include "lib/trace/merge.h"

enum kt_spin_kind {
	KT_SPIN_NONE,		/* this kernel cannot tell */
	KT_SPIN_BOUND,
	KT_SPIN_TRACKED,
};

/* Halves of calls whose other half has not been seen. */
struct kt_orphans {
	u64 entries;		/* flagged KT_RECF_PAIRED */
	u64 returns;
};

/* Settings may change within a trace, so it may name more counters than one record holds. */
#define KT_MAX_SHOWN_COUNTERS	(2 * KT_MAX_COUNTERS)

struct kt_counted {
	u32 known;		/* a bit for each value */
	u64 value[KT_MAX_SHOWN_COUNTERS];
};

struct kt_row {
	/* ->lost_before also counts the gaps before rows that a filter took out. */
	struct kt_event event;

	/* A bound, unless a tracker knows better. */
	enum kt_spin_kind spin_kind;
	u32 spin_depth;

	/* From the trackers. */
	bool paired;			/* a return whose entry was seen; totals take no other */
	struct kt_orphans orphans;	/* up to and including this row */
	struct kt_counted counted, call_counted;	/* see counters.h */
};

/* How long a call took, from its return. False for other records, and if the clocks disagree. */
static inline bool kt_record_duration(const struct kt_record *rec, u64 *cycles)
{
	*cycles = rec->time - rec->ret.entry_time;
	return rec->type == KT_REC_RETURN && rec->time >= rec->ret.entry_time;
}

static inline bool kt_record_is_lock(const struct kt_record *rec)
{
	return rec->type == KT_REC_LOCK || rec->type == KT_REC_UNLOCK;
}

/* How long a lock was held, from its unlock. False for other records, and if that is unknown. */
static inline bool kt_record_hold(const struct kt_record *rec, u64 *cycles)
{
	*cycles = rec->time - rec->lock.taken_time;
	return rec->type == KT_REC_UNLOCK && rec->lock.taken_time &&
	       rec->time >= rec->lock.taken_time;
}

/* A marker's text, within @rec; unknown for any other record. */
static inline struct kt_cell kt_record_mark(const struct kt_record *rec)
{
	const struct kt_item *item;

	item = rec->type == KT_REC_MARK ? kt_record_item(rec, KT_ITEM_TEXT) : NULL;
	if (!item)
		return kt_cell_unknown();
	return kt_cell_bytes((const char *)item->value,
			     strnlen((const char *)item->value, item->count));
}

/*
 * A tracker sees records in order, before any window or filter, and fills its
 * part of the row, which starts as zeros. It sees every record from the first
 * that kt_record_needs_trackers() on, so a plain trace pays for none. To add
 * one, give it a file and a line in trackers.c.
 */
struct kt_tracker {
	size_t state_bytes;	/* zeroed at the start, and again at a rewind */
	size_t cpu_bytes;	/* the same, for each CPU */
	/* Whether @trace needs this tracker at all. Optional. */
	bool (*wanted)(const struct kt_trace *trace);
	void (*feed)(struct kt_row *row, const struct kt_trace *trace, void *state, void *cpu);
	/* Frees what @state points to. Optional. */
	void (*release)(void *state);
};

static inline bool kt_record_needs_trackers(const struct kt_record *rec)
{
	return rec->size != sizeof(*rec) || rec->type == KT_REC_RETURN ||
	       rec->flags & KT_RECF_PAIRED;
}

struct kt_trackers *kt_trackers_new(const struct kt_trace *trace);
void kt_trackers_free(struct kt_trackers *trackers);
void kt_trackers_feed(struct kt_trackers *trackers, struct kt_row *row);

extern const struct kt_tracker kt_spin_tracked_tracker;
extern const struct kt_tracker kt_calls_tracker;
extern const struct kt_tracker kt_counter_tracker;

#endif
