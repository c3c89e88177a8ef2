/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that points refer to by id. Each lies in the history, where readers find it. */
#ifndef KT_PROBES_H
#define KT_PROBES_H

#include <ktracer_probe.h>

#include "sources/source.h"

/*
 * Checks the probe, new or old, that a caller gave with @point, and sets ->probe to its id.
 * With @dry_run, a new one is not kept and its id means nothing.
 */
int kt_probes_take(struct kt_point *point, bool dry_run);
const struct kt_probe *kt_probes_find(u32 id);

/*
 * Retires those that @list does not use, and that the trace path must have left. Unless
 * @always is set, it waits until there are many, so that a caller can undo an update.
 */
void kt_probes_sweep(const struct kt_site_list *list, bool always);
/* From now on, the variables of this module are unknown. */
void kt_probes_drop_module(u32 module);

#endif
