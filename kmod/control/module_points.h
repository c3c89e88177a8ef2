/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns waiting entries into points as a module is loaded, and back as it is unloaded. */
#ifndef KT_MODULE_POINTS_H
#define KT_MODULE_POINTS_H

#include <linux/module.h>

#include "sources/source.h"

/* Nothing here fails: what cannot be done is counted in kt_reload_losses. */

/* Call it before the module's code runs. It returns whether the list has changed. */
bool kt_module_points_place(struct kt_plan *plan, const struct module *mod);
/* Call it before the module's points are dropped. */
void kt_module_points_remember(struct kt_plan *plan, const struct module *mod);
/* Keeps the points that have been removed since @time from coming back with their modules. */
void kt_module_points_exclude_removed(struct kt_plan *plan, u64 time);

#endif
