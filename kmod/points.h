/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of trace points. */
#ifndef KT_POINTS_H
#define KT_POINTS_H

#include <ktracer.h>

struct kt_session;

struct kt_site {
	/* ->hits leaves out what the current table holds, and ->missed_ns the present gap. */
	struct kt_point point;
	unsigned long ip;	/* what the trace path is told */
	struct kt_probe *probe;	/* NULL if ftrace serves it, or it is not listed */
	u64 unlisted_at_ns;	/* of the session's time on */
	u32 module;		/* its history id; 0 for the core kernel */
	u32 previous;		/* during an edit: its index in the old list */
};

#define KT_SITE_NEW	U32_MAX

/* Sorted by address, offset and module. Unlisted points stay while they have hits. */
struct kt_list {
	struct kt_site *sites;
	u32 nr_sites;
	u32 nr_listed;
	struct kt_table *table;	/* NULL only if there are no sites */
	struct kt_probe *gauge;	/* the return that price.c measures, if any point has one */
};

static inline bool kt_site_listed(const struct kt_site *site)
{
	return site->point.state == KT_POINT_LISTED;
}

u64 kt_list_hits(const struct kt_list *list, u32 index);
/* How many of its points record their returns. */
u32 kt_list_returns(const struct kt_list *list);
void kt_site_unlist(struct kt_site *site, u32 state, u64 on_ns);

/* Makes @list, which has no table yet, the session's, or fails with no change. */
int kt_points_publish(struct kt_session *session, struct kt_list *list);
/* Gives counts to CPUs that have been plugged in. */
int kt_points_grow(struct kt_session *session);
void kt_points_free(struct kt_session *session);

/* Frees the probes that the session's list does not use. */
void kt_points_sweep(struct kt_session *session);

int kt_points_install(struct kt_session *session);
void kt_points_uninstall(struct kt_session *session);

/* No trace path may be in the session. */
void kt_points_clear(struct kt_session *session);

/* These unlist points without allocating, as they must not fail. */
void kt_points_drop_module(struct kt_session *session, u32 module);
void kt_points_end_run(struct kt_session *session);

int kt_points_get(struct kt_session *session, struct kt_points *req);

#endif
