/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up holds and waits by lock and by the function that asked, for --locks and the HTML page. */
#ifndef KT_VIEWS_LOCK_TALLY_H
#define KT_VIEWS_LOCK_TALLY_H

#include "lib/rows/lock_waits.h"
#include "lib/views/view.h"

/* A lock or a function. */
struct lock_name {
	const struct kt_symbol *symbol;	/* or NULL */
	u64 address;			/* 0: unknown */
	const char *member;		/* or NULL */
	u32 member_offset;
};

/* Holds, or waits. */
struct lock_times {
	u64 count, total_ns, max_ns;
	/* Of the longest: its caller or its lock, and where it ended. */
	struct lock_name max_with;
	u64 max_zseq;
};

struct lock_group {
	struct lock_name name;
	u64 taken;
	u32 kinds;		/* a bit for each enum kt_lock_kind but the unknown one */
	u32 modes;		/* of its waits: KT_WAITF_READ and KT_WAITF_WRITE */
	struct lock_times holds, waits;
};

struct lock_grouping {
	struct kt_map ids;
	KT_VEC(struct lock_group) groups;
	struct lock_group others;	/* those that there was no room for */
};

/* Zero it to start. */
struct lock_tally {
	struct lock_grouping locks, callers;
	struct kt_lock_code code;
	bool has_holds, has_waits;	/* whether there were any such rows */
	u64 unmatched;			/* unlocks whose lock record is missing */
	u64 begun, ended, given_up;	/* waits */
	u64 untimed;			/* ends of waits whose beginning is unknown */
};

/* Takes any row. */
void lock_tally_add(struct lock_tally *tally, struct kt_rows *rows, const struct kt_row *row);
/* After the last row. Sorts the groups, with the most time first. */
void lock_tally_finish(struct lock_tally *tally);
void lock_tally_free(struct lock_tally *tally);

/* Written over @text. */
struct kt_cell lock_name_cell(struct kt_out *text, struct lock_name name);
/* These say "mixed" and "both" if there are several. */
struct kt_cell lock_group_kind(const struct lock_group *group);
struct kt_cell lock_group_mode(const struct lock_group *group);

/* The waits that began, and are not known to have ended. */
static inline u64 lock_tally_unended(const struct lock_tally *tally)
{
	return tally->begun - KT_MIN(tally->begun, tally->ended);
}

static inline bool lock_group_is_empty(const struct lock_group *group)
{
	return !group->taken && !group->holds.count && !group->waits.count;
}

#endif
