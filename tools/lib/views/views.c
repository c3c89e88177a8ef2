// SPDX-License-Identifier: GPL-2.0-only
#include "lib/views/views.h"

/* In the order of --help. The first is the default. */
const struct kt_view * const kt_views[] = {
	&kt_records_view,
	&kt_top_view,
	&kt_locks_view,
	&kt_tree_view,
	&kt_latency_view,
	&kt_errors_view,
	&kt_sleeps_view,
	&kt_task_states_view,
	&kt_diff_view,
	&kt_perfetto_view,
	&kt_folded_view,
	&kt_html_view,
	&kt_cpuwalk_view,
	&kt_llcstat_view,
	&kt_profile_view,
	NULL,
};

bool kt_view_has_format(const struct kt_view *view, const char *format)
{
	for (const char *at = view->formats; *at; at += strspn(at, " ")) {
		size_t len = strcspn(at, " ");

		if (len == strlen(format) && !strncmp(at, format, len))
			return true;
		at += len;
	}
	return false;
}

int kt_option_apply(const struct kt_option *option, const char *arg)
{
	if (option->sets)
		*option->sets = true;
	if (option->stores)
		*option->stores = arg;
	return option->parse ? option->parse(arg) : 0;
}

bool kt_parse_limit(const char *text, u64 *limit)
{
	*limit = ~0ULL;
	return !strcmp(text, "all") || (kt_parse_u64(text, limit) && *limit);
}

int kt_option_parse_limit(const char *name, const char *arg, u64 *limit)
{
	if (arg && !kt_parse_limit(arg, limit))
		return kt_usage_error("--%s takes a number from 1 up, or 'all', not '%s'", name,
				      arg);
	return 0;
}
