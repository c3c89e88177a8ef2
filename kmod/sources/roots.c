// SPDX-License-Identifier: GPL-2.0-only
/* The roots of the call graph make no records of their own, but decide when points do. */
#include <linux/bitmap.h>
#include <linux/ftrace.h>

#include "core/graph.h"
#include "sources/source.h"

static void update_filter(const struct kt_plan *plan, bool keep_old)
{
	DECLARE_BITMAP(wanted, KT_GRAPH_FILTER_SIZE) = {};
	const struct kt_site *site;

	kt_for_each_site(site, plan)
		if (site->point.flags & KT_POINTF_GRAPH)
			__set_bit(kt_graph_hash(site->ip + MCOUNT_INSN_SIZE), wanted);
	for (int i = 0; i < KT_GRAPH_FILTER_SIZE; i++)
		if (test_bit(i, wanted) || !keep_old)
			WRITE_ONCE(kt_graph_filter[i], test_bit(i, wanted));
}

static int roots_attach(const struct kt_plan *plan)
{
	update_filter(plan, true);
	return kt_plan_has_graph(plan) ? kt_graph_follow() : 0;
}

static void roots_detach(const struct kt_plan *plan)
{
	update_filter(plan, false);
	if (!kt_plan_has_graph(plan))
		kt_graph_unfollow();
}

const struct kt_source kt_root_source = {
	.attach	= roots_attach,
	.detach	= roots_detach,
};
