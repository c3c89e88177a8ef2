// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/focus_options.h"

#include "lib/base/duration.h"
#include "lib/columns/getters.h"
#include "lib/rows/function.h"

struct kt_focus focus_options;

int focus_parse_root(const char *arg)
{
	if (focus_options.root && focus_options.root != arg)
		return kt_usage_error("--root takes one function, and got '%s' and '%s'",
				      focus_options.root, arg);
	focus_options.root = arg;
	return *arg ? 0 : kt_usage_error("--root needs the name of a function");
}

int focus_parse_depth(const char *arg)
{
	u64 depth;

	if (!kt_parse_u64(arg, &depth))
		return kt_usage_error("--depth needs a number from 0 up, not '%s'", arg);
	focus_options.levels = KT_MIN(depth, KT_NEST_MAX_DEPTH) + 1;
	return 0;
}

int focus_parse_min_time(const char *arg)
{
	if (kt_parse_duration(arg, &focus_options.min_ns))
		return kt_usage_error("--min-time: %s", kt_error());
	return 0;
}

int need_returns(const struct kt_report *report, const char *option)
{
	if (report->rows->row.orphans.any_return || kt_default_with_returns(report->rows->trace))
		return 0;
	return kt_fail(ENODATA, "%s needs returns, and the trace has none; %s", option,
		       "ktracer --graph FUNC or --returns '*' records them");
}

int focus_check(struct kt_report *report, const struct kt_nest *nest)
{
	struct kt_trace *trace = report->rows->trace;
	const char *root = nest->focus.root;
	int err = nest->focus.min_ns ? need_returns(report, "--min-time") : 0;

	if (err || !root || nest->found_root)
		return err;
	err = kt_rows_read_totals(report->rows);
	if (!err && !function_next_point(trace, root, NULL))
		return kt_fail(ENOENT, "--root %s is not among the trace's points; -NF lists them",
			       root);
	kt_report_note(report, "No call of %s is among the rows", root);
	return err;
}
