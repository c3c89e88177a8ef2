/* SPDX-License-Identifier: GPL-2.0-only */
/* A source makes records. The control layer gives it a plan, and it follows that. */
#ifndef KT_SOURCE_H
#define KT_SOURCE_H

#include <linux/ftrace.h>

#include "core/count_table.h"
#include "core/session.h"

#define KT_SITE_NEW	U32_MAX

/* A trace point, with what the module keeps about it. */
struct kt_site {
	/* ->hits leaves out what the count table holds, and ->missed_ns the present gap. */
	struct kt_point point;
	unsigned long ip;	/* what its records say */
	u64 unlisted_at_ns;	/* the session's time on when it left the list */
	u32 module;		/* its history id; 0 for the core kernel */
	u32 previous;		/* during an update, its index in the old list or KT_SITE_NEW */
	bool hooked;		/* ftrace has been serving it */
};

/* Sorted by address, offset and module. Unlisted points stay while they have hits. */
struct kt_site_list {
	struct kt_site *sites;
	u32 nr_sites;
	u32 nr_listed;
	struct kt_count_table *table;	/* NULL only if there are no sites */
};

/* What a session is to record. */
struct kt_plan {
	struct kt_session *session;
	const struct kt_source *const *sources;	/* ends with NULL */
	bool installed;				/* if not, none of the rest is wanted yet */
	struct kt_site_list points;
	struct kt_site *own_sites;		/* more points, that users do not see */
	unsigned long own_sites_wanted;		/* a bit for each of those */
	u32 nr_waiting;				/* entries that modules will turn into points */
	bool root_waits;			/* one of those is a root */
	bool locks;
	struct kt_samplers *samplers;		/* NULL if there are none */
};

/*
 * To change plans, the caller attaches the new one, puts it to use if that worked, and
 * then detaches whatever the plan in use does not need.
 */
struct kt_source {
	/* Adds what @plan needs, without disturbing the points that it shares with the old. */
	int (*attach)(const struct kt_plan *plan);
	/* Removes what @plan does not need, and cannot fail. */
	void (*detach)(const struct kt_plan *plan);
	/* Optional. Adds what the source has missed to @status. */
	void (*missed)(struct kt_status *status);
	/* Optional. Starts its counts of losses afresh. */
	void (*clear)(const struct kt_plan *plan);
};

extern const struct kt_source kt_ftrace_source, kt_kprobe_source, kt_trylock_source;
extern const struct kt_source kt_sampler_source, kt_root_source, kt_event_source;

#define kt_for_each_source(source, plan) \
	for (const struct kt_source *const *at_ = (plan)->sources; (source = *at_); at_++)

static inline int kt_plan_attach(const struct kt_plan *plan)
{
	const struct kt_source *source;
	int err = 0;

	kt_for_each_source(source, plan)
		if (!err && plan->installed)
			err = source->attach(plan);
	return err;
}

static inline void kt_plan_detach(const struct kt_plan *plan)
{
	const struct kt_source *source;

	kt_for_each_source(source, plan)
		source->detach(plan);
}

/* When the last root goes with its module, the other points stay silent until the next update. */
static inline bool kt_plan_has_graph(const struct kt_plan *plan)
{
	return plan->installed && plan->points.table && plan->points.table->graph;
}

static inline bool kt_site_listed(const struct kt_site *site)
{
	return site->point.state == KT_POINT_LISTED;
}

/* Each site is served by a tracepoint, a kprobe or a hook. */
static inline bool kt_site_is_event(const struct kt_site *site)
{
	return site->point.flags & KT_POINTF_EVENT;
}

static inline bool kt_site_needs_kprobe(const struct kt_site *site)
{
	u32 flags = site->point.flags;

	return !kt_site_is_event(site) && (site->point.offset || flags & KT_POINTF_KPROBE ||
					   (flags & KT_POINTF_RETURNS && !(flags & KT_POINTF_WRAP)));
}

static inline bool kt_site_needs_hook(const struct kt_site *site)
{
	return !kt_site_is_event(site) && !kt_site_needs_kprobe(site);
}

/* Returns the next site that @plan wants traced, from index *@i on, or NULL at the end. */
static inline struct kt_site *kt_plan_next_site(const struct kt_plan *plan, u32 *i)
{
	const struct kt_site_list *list = &plan->points;

	while (plan->installed && *i < list->nr_sites + fls(plan->own_sites_wanted)) {
		u32 at = (*i)++;

		if (at < list->nr_sites && kt_site_listed(&list->sites[at]))
			return &list->sites[at];
		if (at >= list->nr_sites && plan->own_sites_wanted & BIT(at - list->nr_sites))
			return &plan->own_sites[at - list->nr_sites];
	}
	return NULL;
}

#define kt_for_each_site(site, plan) for (u32 i_ = 0; (site = kt_plan_next_site(plan, &i_));)

/*
 * In the count table, a plain point's key is its hook's address, and a wrapped one's the end
 * of the hook. The others have a high bit cleared, which keeps them from the trampoline.
 */
#define kt_wrap_key(ip)		((ip) + MCOUNT_INSN_SIZE)
#define kt_general_key(ip)	((ip) & ~BIT(63))
#define kt_kprobe_key(address)	((address) & ~BIT(62))
#define kt_event_key(ip)	((ip) & ~BIT(60))
/* A hook with a probe and nothing else. */
#define kt_probe_key(ip)	((ip) & ~BIT(59))
/* The value in this second slot is the number of cycles that makes a call slow. */
#define kt_slow_key(ip)		((ip) & ~BIT(61))

/* The address from which the search for the site's key starts. */
static inline unsigned long kt_site_address(const struct kt_site *site)
{
	return kt_site_needs_kprobe(site) ? site->point.address + site->point.offset : site->ip;
}

static inline unsigned long kt_site_key(const struct kt_site *site)
{
	if (kt_site_needs_kprobe(site))
		return kt_kprobe_key(kt_site_address(site));
	if (kt_site_is_event(site))
		return kt_event_key(site->ip);
	if (site->point.probe)
		return site->point.flags ? kt_general_key(site->ip) : kt_probe_key(site->ip);
	if (site->point.flags & (KT_POINTF_STOP | KT_POINTF_STOP_SLOW | KT_POINTF_GRAPH))
		return kt_general_key(site->ip);
	return site->point.flags & KT_POINTF_WRAP ? kt_wrap_key(site->ip) : site->ip;
}

#endif
