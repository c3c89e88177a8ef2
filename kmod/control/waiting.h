/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracer's waiting entries, which name functions in modules that are yet to be loaded. */
#ifndef KT_WAITING_H
#define KT_WAITING_H

#include "core/module_symbols.h"
#include "sources/source.h"

/* A struct kt_waiting, as the module keeps it. */
struct kt_waiter {
	struct list_head link;
	struct hlist_node by_name;
	u32 id;
	u32 flags;		/* KT_WAITF_* */
	u32 ordinal;
	struct kt_point point;	/* what to ask for; it has no address */
	struct kt_build build;	/* with KT_WAITF_FROM_POINT, the one that the point was in */
	bool had_probe;		/* the point had one, which it will not get back */
	bool spent;		/* kt_waiting_settle() is to drop it */
	char module[KT_NAME_LEN];
	char function[];
};

/* In the order in which they apply. */
extern struct list_head kt_waiters;
extern struct kt_reload_losses kt_reload_losses;

static inline bool kt_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

/* Appends an entry for @point, which lies in @function. It counts a loss if it cannot. */
void kt_waiting_add_point(const struct module *mod, const struct kt_build *build,
			  const char *function, u32 ordinal, const struct kt_point *point, u32 flags);
/* Ends a change: drops the entries that have no more use, and tells @plan what is left. */
void kt_waiting_settle(struct kt_plan *plan);
void kt_waiting_clear(struct kt_plan *plan);

/* KT_IOC_GET_WAITING and KT_IOC_EDIT_WAITING. */
int kt_waiting_get(struct kt_points *req);
int kt_waiting_edit(struct kt_plan *plan, const struct kt_points *req);

#endif
