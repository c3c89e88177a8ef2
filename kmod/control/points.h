/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of trace points in a plan, and their hit counts. */
#ifndef KT_POINTS_H
#define KT_POINTS_H

#include "sources/source.h"

u64 kt_points_hits(const struct kt_site_list *list, u32 index);
void kt_site_unlist(struct kt_site *site, u32 state, u64 on_ns);

/*
 * Makes @list, which has no count table yet, the plan's, or fails with no change.
 * Either way, the caller then detaches what the plan does not need.
 */
int kt_points_replace(struct kt_plan *plan, const struct kt_site_list *list);
/* Gives counts to the CPUs that have been plugged in. */
int kt_points_cover_new_cpus(struct kt_plan *plan);

/* These unlist points without allocating, as they must not fail. */
void kt_points_drop_module(struct kt_plan *plan, u32 module);
void kt_points_drop_init(struct kt_plan *plan, u32 module);
void kt_points_end_run(struct kt_plan *plan);

/* For these two, no trace path may be in the session. */
void kt_points_clear(struct kt_site_list *list);
void kt_points_free(struct kt_plan *plan);

/* KT_IOC_GET_POINTS, and KT_IOC_EDIT_POINTS from point_update.c. */
int kt_points_get(const struct kt_plan *plan, struct kt_points *req);
int kt_points_update(struct kt_plan *plan, const struct kt_points *req);

/* The rest is from point_update.c too. */

/* Whether its flags and its threshold make sense. */
bool kt_point_is_valid(const struct kt_point *point);
/* Gives @point what it gains when it is listed again, as @again, other than a probe. */
void kt_point_merge(struct kt_point *point, const struct kt_point *again);
/*
 * As KT_EDIT_ADD, for a module whose code has not yet run, so init text is allowed. It succeeds
 * even if the state of every point says that it was refused.
 */
int kt_points_add(struct kt_plan *plan, struct kt_point *points, u32 count);

#endif
