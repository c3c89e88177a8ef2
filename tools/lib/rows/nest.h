/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Works out which calls lie within which, from each entry's stack pointer and caller, and
 * from returns where there are any. A view feeds rows in, and gets a callback when each
 * frame is entered and another when it is left.
 */
#ifndef KT_ROWS_NEST_H
#define KT_ROWS_NEST_H

#include "lib/rows/names.h"
#include "lib/rows/row.h"
#include "lib/trace/clock.h"

#define KT_NEST_MAX_DEPTH	256

/* Why a frame is taken to lie within its parent. */
enum kt_link {
	KT_LINK_NONE,		/* it is the outermost */
	KT_LINK_CALLER,		/* its return address is in that function */
	KT_LINK_OPEN,		/* that call's return is traced, and has not come */
	KT_LINK_TAIL,		/* a guess: a tail call, or the next call from the same place */
	KT_LINK_DEPTH,		/* a guess: it is deeper in the stack, but that call may be over */
};

static inline bool kt_link_is_guess(enum kt_link link)
{
	return link == KT_LINK_TAIL || link == KT_LINK_DEPTH;
}

struct kt_call {
	struct kt_cell name;	/* lasts as long as the names */
	const struct kt_symbol *symbol;	/* or NULL */
	u64 time;
	u64 zseq;
	u64 cookie;		/* for the callbacks; 0 at first */
	u64 self_ns;		/* as it is left: its own, and that of the callees not shown */
	u16 cpu;
	u8 parent;		/* 1 + the index of the frame that it is shown within, or 0 */
	u8 depth;		/* how many it is shown within */
	u8 link;		/* enum kt_link */
	bool unseen;		/* it has no record, and is known as a caller only */
	bool resumed;		/* it was shown before, and is again as a later call's caller */
	bool paired;		/* a return is expected */

	/* Private. */
	bool shown, in_root;
	u16 level;		/* as kt_focus.levels counts */
	bool wrapped;
	bool never_returns;	/* its task has begun to exit within it */
	u64 ip, caller;
	u64 sp;			/* at entry */
	u64 call_sp;		/* its callees start here or deeper */
};

/* A task, a CPU's idle task, or one level of interrupts on one CPU. */
struct kt_track {
	enum kt_level level;
	u32 cpu, pid, tid;	/* these and @comm: as last seen */
	char comm[KT_COMM_LEN];
	u64 time;		/* of its last entry or return */
	union {			/* for the callbacks; 0 at first */
		u64 cookie;
		void *data;
	};
	KT_VEC(struct kt_call) frames;	/* outermost first */

	/* Private. */
	bool retiring;
	u32 key[2];		/* in the map of tracks */
	u64 zseq;
	u64 home_sp;		/* on the task's own stack; 0 if unknown */
};

static inline struct kt_call *kt_track_top(const struct kt_track *track)
{
	return track->frames.n ? &track->frames.at[track->frames.n - 1] : NULL;
}

static inline struct kt_call *kt_call_parent(const struct kt_track *track,
					     const struct kt_call *call)
{
	return call->parent ? &track->frames.at[call->parent - 1] : NULL;
}

/* Whether showing @call stands for an entry record. */
static inline bool kt_call_is_hit(const struct kt_call *call)
{
	return !call->unseen && !call->resumed;
}

/* Which calls are wanted; all of them if it is zeroed. */
struct kt_focus {
	const char *root;	/* only calls of this function, and what lies within them */
	u32 levels;		/* at most this many, the root's included */
	u64 min_ns;		/* only calls that are known to have lasted so long */
};

static inline bool kt_focus_narrows(const struct kt_focus *focus)
{
	return focus->root || focus->levels || focus->min_ns;
}

struct kt_nest;

/* Each is optional, and is called only for what is wanted. */
struct kt_nest_ops {
	/* The parent of @call has been entered already. */
	void (*enter)(struct kt_nest *nest, struct kt_track *track, struct kt_call *call);
	/* @row is the return; if it is NULL, the end of @call was not measured. */
	void (*leave)(struct kt_nest *nest, struct kt_track *track, struct kt_call *call,
		      const struct kt_row *row);
	/* Any other row, such as a return that matches no frame. */
	void (*other)(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row);
	/* Records of @track may be missing before @row, so its frames have been left. */
	void (*gap)(struct kt_nest *nest, struct kt_track *track, const struct kt_row *row);
	/*
	 * The track has no frames left and is about to be freed. That happens at the end,
	 * or earlier to bound the memory, in which case its task may get a new track.
	 */
	void (*retire)(struct kt_nest *nest, struct kt_track *track);
	/* @row gives the task a CPU again, and has an interval. That lies in @host, or in none. */
	void (*pause)(struct kt_nest *nest, struct kt_track *track, const struct kt_call *host,
		      const struct kt_row *row);
};

/* Set the first four, and zero the rest. */
struct kt_nest {
	const struct kt_nest_ops *ops;
	struct kt_names *names;
	struct kt_focus focus;
	bool no_guesses;	/* a call goes under a frame that surely holds it, or under none */

	bool found_root;
	u64 nr_detached;	/* stacks that began anew for want of a guess */

	/* Private. */
	struct kt_clock_cache clock;
	KT_VEC(struct kt_track *) tracks;	/* in the order that they first appeared */
	struct kt_map track_ids;
	struct kt_nest_cpu *cpus;
	size_t bytes;		/* of the tracks and their frames */
	size_t waiting_bytes;	/* of the tracks with open calls, as last counted */
	u8 *forgotten_tids;	/* a bit for each task that was retired inside a call */
	u64 nr_restarted;	/* such tasks that appeared again */
	u64 nr_abandoned;	/* open calls that were given up */
	char losses[160];
};

/* Returns the row's track, or NULL if the row is not wanted or, for an entry, not yet. */
struct kt_track *kt_nest_feed(struct kt_nest *nest, const struct kt_row *row);
/* Retires every track, and frees everything. */
void kt_nest_finish(struct kt_nest *nest);

/* A sentence on what the bounds on memory have cost, or NULL. It works after the finish too. */
const char *kt_nest_losses(struct kt_nest *nest);

#endif
