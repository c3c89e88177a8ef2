/* SPDX-License-Identifier: GPL-2.0-only */
/* The argument of -c: [picN=]event[,attribute[N][=value]]... */
#ifndef CPUTRACK_SPEC_H
#define CPUTRACK_SPEC_H

#include "lib/pmu/perf_event.h"

#define MAX_PICS	32

struct pic {
	u32 number;
	struct kt_perf_event_spec event;
};

struct spec {
	const char *text;
	u32 nr_pics;
	struct pic pics[MAX_PICS];	/* by rising number */
};

/*
 * Opens no counter and allocates nothing that outlives it; @text stays the
 * caller's. ENODEV if the text is sound but this machine lacks what it names.
 */
int spec_parse(const char *text, struct spec *spec);

#endif
