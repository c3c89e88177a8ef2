/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Choosing how each point's returns are traced. Wrapping is cheap and has no limit, but not
 * every function can take it. Kretprobes are few, slow to arm and dear at each call.
 */
#ifndef KT_LIST_RETURNS_H
#define KT_LIST_RETURNS_H

#include "lib/list/list.h"
#include "lib/list/wrap_rule.h"

/* The flags that a point can have only if its returns are traced. */
#define KT_RETURN_FLAGS	(KT_POINTF_RETURNS | KT_POINTF_WRAP | KT_POINTF_STOP_SLOW | \
			 KT_POINTF_GRAPH | KT_POINTF_DEPTH_BITS)

enum kt_return_way {
	KT_RETURN_NONE,
	KT_RETURN_WRAP,
	KT_RETURN_KRETPROBE,
};

/* A point that should record returns. */
struct kt_return {
	struct kt_point point;
	bool named;		/* by a name or an address, and not by a glob */
	bool implied;		/* it was listed without returns, but the list has a root */
	bool wrappable;
	bool shared;		/* another tracer holds its hook, so wrapping would miss returns */
	bool sleeps;		/* see kt_is_sleeping_function() */
	u8 verdict;		/* enum kt_wrap_verdict */
	u8 refusal;		/* the enum kt_point_state that rules out a kretprobe, or 0 */
	u8 way;			/* enum kt_return_way */
};

/*
 * Sets each ->way, with at most @room kretprobes. If @reluctant, they go only to points
 * that were singled out and cannot be wrapped.
 */
void kt_returns_choose(struct kt_return *returns, size_t count, size_t room, bool reluctant);
/* Does without the kretprobe, for the reason in @state. */
void kt_return_refuse(struct kt_return *ret, enum kt_point_state state);
/* The point, with the flags that go with its ->way. */
struct kt_point kt_return_point(const struct kt_return *ret);

struct kt_text_range {
	u64 start, end;
};

struct kt_text_range kt_scheduler_text(struct kt_symtab *symtab);
/*
 * Whether @sym is scheduler text that a sleeping task has on its stack, other than a hot
 * path. /proc/PID/wchan steps over such functions, but would stop at their wrappers.
 */
bool kt_is_sleeping_function(struct kt_text_range scheduler, const struct kt_symbol *sym);
/* Whether the kernel calls @sym in the course of every hit of a kretprobe. */
bool kt_is_kretprobe_machinery(const struct kt_symbol *sym);

/*
 * Adds (address, 0) to @shared for each function whose hook another tracer holds. @text is
 * tracefs's enabled_functions, and is cut up. @own has the functions that ktracer hooks.
 */
void kt_find_shared_hooks(struct kt_symtab *symtab, char *text, const struct kt_map *own,
			  struct kt_map *shared);

#endif
