// SPDX-License-Identifier: GPL-2.0-only
#include "views.h"

#include "ktracedump.h"
#include "lib/sample/views.h"

/* In the order of --help. The first is the default. */
const struct kt_view * const views[] = {
	&records_view,
	&top_view,
	&locks_view,
	&tree_view,
	&latency_view,
	&diff_view,
	&perfetto_view,
	&folded_view,
	&html_view,
	&kt_cpuwalk_view,
	&kt_llcstat_view,
	&kt_profile_view,
	NULL,
};
