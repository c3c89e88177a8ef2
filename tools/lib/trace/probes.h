/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes of a trace, which say what the values in its events are. */
#ifndef KT_TRACE_PROBES_H
#define KT_TRACE_PROBES_H

#include <ktracer_probe.h>

#include "lib/base/map.h"

/* Zero it to start. */
struct kt_probes {
	KT_VEC(struct kt_probe *) all;	/* by id; only ever added to at the end */
	struct kt_dict names;		/* of all their values */
};

void kt_probes_free(struct kt_probes *probes);

/* Adds a copy of an untrusted history entry, unless it is known. Returns false if it is damaged. */
bool kt_probes_add(struct kt_probes *probes, const void *entry, size_t bytes);
/* Gives NULL if there is none. */
const struct kt_probe *kt_probes_find(const struct kt_probes *probes, u32 id);

#endif
